// What the tests of causes and advice ask of an explanation, whatever its samples came from.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "analysis/causes/explainer.h"

namespace pcsample::test {

struct PlantedPair {
  std::string name;
  std::string advice;
};

// Those of kernels/pairs.
inline std::vector<PlantedPair> planted_pairs() {
  return {{"table_walk", "load-latency"},  {"spills", "register-spills"},
          {"tile_rows", "bank-conflicts"}, {"fill", "uncoalesced-access"},
          {"invert", "narrow-access"},     {"darts", "atomics"},
          {"relax", "barrier-imbalance"},  {"remainders", "slow-division"},
          {"decay", "accidental-fp64"},    {"series", "dependent-chain"}};
}

inline Index kernel_named(const Profile& profile, const std::string& name) {
  const auto& functions = profile.code.functions;
  const auto found = std::ranges::find(functions, name, &Function::short_name);
  if (found == functions.end()) throw std::runtime_error("no kernel is called " + name);
  return static_cast<Index>(found - functions.begin());
}

// Empty for code without a line.
inline std::string text_at(const Profile& profile, const Place& place) {
  if (place.file == kNone) return "";
  std::istringstream source(profile.code.files[place.file].text);
  std::string text;
  for (uint32_t i = 0; i < place.line; ++i) std::getline(source, text);
  return text;
}

inline std::vector<std::string_view> advice_ids(const Explanation& explanation) {
  std::vector<std::string_view> ids(explanation.advice.size());
  std::ranges::transform(explanation.advice, ids.begin(), &Advice::id);
  return ids;
}

inline void expect_advice_only_before_the_fix(const Profile& profile, const PlantedPair& pair,
                                              const Explanation& slow, const Explanation& fixed) {
  ASSERT_FALSE(slow.advice.empty()) << slow.problem;
  EXPECT_EQ(slow.advice[0].id, pair.advice) << slow.advice[0].evidence;
  EXPECT_THAT(text_at(profile, slow.advice[0].place), testing::EndsWith("// slow: " + pair.advice));
  EXPECT_EQ(fixed.problem, "");
  EXPECT_THAT(advice_ids(fixed), testing::Not(testing::Contains(pair.advice)))
      << fixed.advice.at(0).evidence;
}

template <typename Row>
void expect_to_add_up(const std::vector<Row>& rows, const Cost& waited) {
  std::map<Index, Counts> caused;
  for (const Row& row : rows) {
    for (const auto& [stall, counts] : row.cost.stalls) caused[stall] += counts;
  }
  EXPECT_EQ(caused.size(), waited.stalls.size());
  for (const auto& [stall, counts] : waited.stalls) {
    const double rounding = 1e-9 * counts.weighted;
    EXPECT_EQ(caused[stall].raw, counts.raw);
    EXPECT_EQ(caused[stall].raw_not_issued, counts.raw_not_issued);
    EXPECT_NEAR(caused[stall].weighted, counts.weighted, rounding);
    EXPECT_NEAR(caused[stall].weighted_not_issued, counts.weighted_not_issued, rounding);
  }
}

inline void expect_blame_conserved(const Explanation& explanation, const KernelRow& kernel) {
  expect_to_add_up(explanation.instructions, kernel.cost);
  expect_to_add_up(explanation.lines, kernel.cost);
}

}  // namespace pcsample::test
