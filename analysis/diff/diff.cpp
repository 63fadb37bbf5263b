#include "analysis/diff/diff.h"

#include <algorithm>
#include <cmath>

#include "analysis/diff/remarks.h"
#include "base/error.h"
#include "symbolizer/allowlist.h"

namespace pcsample {
namespace {

// Three centuries of one SM, so that every time fits the integers that durations are shown from.
constexpr double kLongestNs = 9e18;

using Flags = Both<std::vector<bool>>;

// The functions that any of `entries` names. Throws an Error for one that neither side has.
Flags named_by(const Diff& diff, const std::vector<std::string>& entries) {
  Flags named;
  for (const Side side : kSides) named[side].resize(diff.profile(side).code.functions.size());
  for (const std::string& entry : entries) {
    size_t misses = 0;
    for (const Side side : kSides) {
      try {
        const std::vector<bool> flags = select_functions(diff.profile(side), {{entry}});
        std::transform(flags.begin(), flags.end(), named[side].begin(), named[side].begin(),
                       std::logical_or());
      } catch (const Error&) {
        if (++misses == kSides.size()) throw;
      }
    }
  }
  return named;
}

bool has_any(const KernelPair& pair, const Flags& flags) {
  return std::ranges::any_of(kSides, [&](Side side) {
    return std::ranges::any_of(pair[side], [&](Index function) { return flags[side][function]; });
  });
}

void keep_chosen(const Diff& diff, const KernelChoice& choice, std::vector<KernelPair>& pairs) {
  const Flags wanted = named_by(diff, choice.kernels);
  Flags excluded;
  for (const Side side : kSides) {
    excluded[side] =
        select_functions(diff.profile(side), {.excluded_kernels = choice.excluded_kernels});
    excluded[side].flip();
  }
  std::erase_if(pairs, [&](const KernelPair& pair) {
    return (!choice.kernels.empty() && !has_any(pair, wanted)) || has_any(pair, excluded);
  });
}

// A kernel that one run did not ask for was neither added nor removed. Returns their number.
size_t drop_unshared(const Diff& diff, std::vector<KernelPair>& pairs) {
  size_t dropped = 0;
  for (const Side side : kSides) {
    const Run& run = diff.profile(side).run;
    const Allowlist recorded(run.kernels, run.excluded_kernels);
    const std::vector<Function>& others = diff.profile(other(side)).code.functions;
    dropped += std::erase_if(pairs, [&](const KernelPair& pair) {
      return pair[side].empty() && !recorded.selects(others[pair[other(side)][0]].mangled_name);
    });
  }
  return dropped;
}

KernelPair named_pair(const Diff& diff, const Both<std::vector<std::string>>& entries) {
  KernelPair pair;
  for (const Side side : kSides) {
    const std::vector<bool> flags = select_functions(diff.profile(side), {entries[side]});
    for (Index function = 0; function < flags.size(); ++function) {
      if (flags[function]) pair[side].push_back(function);
    }
  }
  return pair;
}

class Comparer {
 public:
  Comparer(Diff& diff, Both<LineIndex>& index)
      : diff_(diff),
        index_(index),
        estimators_{Estimator(*diff.analyses[kBase], periods_differ(diff)),
                    Estimator(*diff.analyses[kNew], periods_differ(diff))} {
    for (const Side side : kSides) {
      const Analysis& analysis = *diff.analyses[side];
      unseen_.sides[side] = estimators_[side].unseen();
      lines_[side].resize(analysis.ranks.size());
      for (const LineRow& row : analysis.lines) lines_[side][row.kernel].emplace_back(row);
    }
    diff.total = unseen_;
    diff.families.fill(unseen_);
  }

  void add_kernel(KernelPair pair) {
    KernelChange kernel{std::move(pair), unseen_};
    for_each_row(kernel, [&](Side side, const KernelRow& row) {
      kernel.time.sides[side] += estimators_[side].of(row.kernel, row.cost.counts);
    });
    if (kernel.time.larger_ns() <= 0) return;
    kernel.families.fill(none_of(kernel));
    for_each_row(kernel, [&](Side side, const KernelRow& row) {
      const FamilyWeights weights = weigh_families(row.cost, diff_.profile(side).stalls);
      for (size_t family = 0; family < weights.size(); ++family) {
        kernel.families[family].sides[side] +=
            estimators_[side].of(row.kernel, {.weighted = weights[family]});
      }
    });
    for (const Side side : kSides) {
      diff_.total.sides[side] += kernel.time.sides[side];
      for (size_t family = 0; family < kFamilyNames.size(); ++family) {
        diff_.families[family].sides[side] += kernel.families[family].sides[side];
      }
    }
    diff_.kernels.push_back(std::move(kernel));
  }

  void add_lines(Index position) {
    const KernelChange& kernel = diff_.kernels[position];
    Both<std::vector<CodeLine>> code;
    for (const Side side : kSides) {
      if (!kernel.functions[side].empty())
        code[side] = index_[side].lines_of(kernel.functions[side]);
    }
    std::vector<LineChange> lines;
    Both<std::vector<Index>> line_of{std::vector<Index>(code[kBase].size()),
                                     std::vector<Index>(code[kNew].size())};
    for (const Both<Index>& items : match_lines(code)) {
      LineChange& line =
          lines.emplace_back(LineChange{.kernel = position, .time = none_of(kernel)});
      for (const Side side : kSides) {
        if (items[side] == kNone) continue;
        line.places[side] = code[side][items[side]].place;
        line_of[side][items[side]] = lines.size() - 1;
      }
    }
    for_each_row(kernel, [&](Side side, const KernelRow& own) {
      for (const LineRow& row : lines_[side][own.kernel]) {
        const auto item =
            std::ranges::lower_bound(code[side], row.place, std::less(), &CodeLine::place);
        LineChange& line = lines[line_of[side][item - code[side].begin()]];
        const Estimate more = estimators_[side].of(row.kernel, row.cost.counts);
        if (more.sm_ns >= line.time.larger_ns()) {
          line.stall = diff_.profile(side).stalls[row.cost.top_stall().stall];
        }
        line.time.sides[side] += more;
      }
    });
    std::ranges::copy_if(lines, std::back_inserter(diff_.lines),
                         [](const LineChange& line) { return line.time.larger_ns() > 0; });
  }

 private:
  // A function has no row if the selection left it no samples.
  void for_each_row(const KernelChange& kernel,
                    const std::function<void(Side, const KernelRow&)>& visit) const {
    for (const Side side : kSides) {
      const Analysis& analysis = *diff_.analyses[side];
      for (const Index function : kernel.functions[side]) {
        if (analysis.ranks[function] != kNone) visit(side, analysis.row_of(function));
      }
    }
  }

  // Of a part of the kernel that has no samples.
  static Change none_of(const KernelChange& kernel) {
    Change none;
    for (const Side side : kSides) none.sides[side].tick_ns = kernel.time.sides[side].tick_ns;
    return none;
  }

  Diff& diff_;
  Both<LineIndex>& index_;
  Both<Estimator> estimators_;
  Change unseen_;
  Both<std::vector<Rows<LineRow>>> lines_;  // of each function
};

// Each row's noise is worked out once, and the rows, which are large, are moved once.
template <typename Row>
void rank(std::vector<Row>& rows) {
  std::vector<std::pair<std::pair<bool, double>, size_t>> order;
  order.reserve(rows.size());
  for (const Row& row : rows) order.emplace_back(row.time.rank(), order.size());
  std::ranges::sort(order);
  std::vector<Row> ranked;
  ranked.reserve(rows.size());
  for (const auto& entry : order) ranked.push_back(std::move(rows[entry.second]));
  rows = std::move(ranked);
}

void check_times(const Analysis& analysis) {
  double sum_ns = 0;
  for (const KernelRow& row : analysis.kernels) sum_ns += std::abs(row.sm_ns);
  if (sum_ns < kLongestNs) return;
  throw Error("a profile's samples add up to more time than any run takes, so it is damaged");
}

}  // namespace

Diff compare(const Both<const Analysis*>& analyses, const Both<SourceLines>& sources,
             const KernelChoice& choice) {
  for (const Analysis* analysis : analyses) check_times(*analysis);
  Diff diff{analyses};
  const Both<const Code*> codes{&diff.profile(kBase).code, &diff.profile(kNew).code};
  Both<LineIndex> index{LineIndex(*codes[kBase], sources[kBase]),
                        LineIndex(*codes[kNew], sources[kNew])};
  std::vector<KernelPair> pairs;
  size_t unshared = 0;
  if (choice.pair) {
    pairs = {named_pair(diff, *choice.pair)};
  } else {
    pairs = match_kernels(codes, index);
    keep_chosen(diff, choice, pairs);
    unshared = drop_unshared(diff, pairs);
  }

  Comparer comparer(diff, index);
  for (KernelPair& pair : pairs) comparer.add_kernel(std::move(pair));
  rank(diff.kernels);
  for (Index kernel = 0; kernel < diff.kernels.size(); ++kernel) comparer.add_lines(kernel);
  rank(diff.lines);
  diff.notices = remarks_on(diff, choice, unshared);
  return diff;
}

}  // namespace pcsample
