// Orders the rows of a ranking.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace pcsample {

// Moves the rows of all `pieces`, whose stalls are ranked, into one ranking: costliest first, and
// ties as they were. There can be millions, so only their keys are sorted.
template <typename Row>
std::vector<Row> ranking_of(std::span<std::vector<Row>> pieces) {
  size_t count = 0;
  for (const std::vector<Row>& rows : pieces) count += rows.size();
  std::vector<std::pair<double, Row*>> order;
  order.reserve(count);
  for (std::vector<Row>& rows : pieces) {
    for (Row& row : rows) order.emplace_back(-row.cost.counts.weighted, &row);
  }
  std::ranges::stable_sort(order, {}, &std::pair<double, Row*>::first);
  std::vector<Row> ranked;
  ranked.reserve(count);
  for (const auto& [weight, row] : order) ranked.push_back(std::move(*row));
  return ranked;
}

template <typename Row>
void rank(std::vector<Row>& rows) {
  for (Row& row : rows) row.cost.rank_stalls();
  rows = ranking_of<Row>({&rows, 1});
}

}  // namespace pcsample
