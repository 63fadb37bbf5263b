// Orders the rows of a ranking.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

namespace pcsample {

// Costliest first, and ties as they were. There can be millions, so only their keys are sorted.
template <typename Row>
void rank(std::vector<Row>& rows) {
  std::vector<std::pair<double, size_t>> order(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i].cost.rank_stalls();
    order[i] = {-rows[i].cost.counts.weighted, i};
  }
  std::ranges::stable_sort(order, {}, &std::pair<double, size_t>::first);
  std::vector<Row> ranked;
  ranked.reserve(rows.size());
  for (const auto& [weight, position] : order) ranked.push_back(std::move(rows[position]));
  rows = std::move(ranked);
}

}  // namespace pcsample
