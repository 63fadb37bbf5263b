#include "analysis/diff/remarks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace pcsample {
namespace {

bool setups_differ(const Diff& diff, const auto& part) {
  Both<std::set<decltype(part(Setup{}))>> values;
  for (const Side side : kSides) {
    for (const Context& context : diff.profile(side).contexts) {
      values[side].insert(part(context.setup));
    }
  }
  return !values[kBase].empty() && !values[kNew].empty() && values[kBase] != values[kNew];
}

// One that both profiles have is given once.
std::vector<Notice> own_notices(const Diff& diff) {
  std::vector<Notice> notices;
  for (const Side side : kSides) {
    std::set<std::string_view> others;
    for (const Notice& notice : diff.analyses[other(side)]->health.notices) {
      others.insert(notice.text);
    }
    for (const Notice& notice : diff.analyses[side]->health.notices) {
      if (!others.contains(notice.text)) {
        notices.push_back({notice.level, fmt::format("In {}: {}", kSideNames[side], notice.text)});
      } else if (side == kBase) {
        notices.push_back({notice.level, "In both: " + notice.text});
      }
    }
  }
  std::ranges::stable_sort(notices, {}, &Notice::level);
  return notices;
}

bool lacks_source(const Diff& diff) {
  return std::ranges::any_of(diff.lines, [&](const LineChange& line) {
    return std::ranges::any_of(kSides, [&](Side side) {
      const Index file = line.places[side].value_or(Place{}).file;
      return file != kNone && !has_text(diff.profile(side).code.files[file].state);
    });
  });
}

}  // namespace

bool periods_differ(const Diff& diff) {
  return setups_differ(diff, [](const Setup& setup) { return setup.period; });
}

std::vector<Notice> remarks_on(const Diff& diff, const KernelChoice& choice, size_t unshared) {
  std::vector<Notice> notices = own_notices(diff);
  const auto note = [&](bool applies, std::string text) {
    if (applies) notices.push_back({.text = std::move(text)});
  };
  const Run& base = diff.profile(kBase).run;
  const Run& now = diff.profile(kNew).run;
  const auto gpu = [](const Setup& setup) {
    return std::tuple(setup.gpu_name, setup.sm_count, setup.clock_khz);
  };
  note(setups_differ(diff, gpu),
       "The GPUs or their clocks differ, so a change may be the hardware's and not the code's.");
  note(setups_differ(diff, [](const Setup& setup) { return setup.mode; }),
       "The modes differ: one run was sampled throughout, and the other's time is estimated from "
       "its windows.");
  note(periods_differ(diff),
       "The periods differ. SM time allows for that, but a coarse period can move samples within "
       "a kernel, so lines and stalls get a wider margin.");
  note(base.command != now.command,
       "The commands differ. A change in the amount of work shows as a change in SM time.");
  note(base.exit_status && now.exit_status && base.exit_status != now.exit_status,
       fmt::format("The program exited with {} in base and {} in new.",
                   base.exit_status.value_or(0), now.exit_status.value_or(0)));
  note(std::tie(base.kernels, base.excluded_kernels) != std::tie(now.kernels, now.excluded_kernels),
       fmt::format("The runs selected different kernels. Those that only one selected are left "
                   "out: {} of them.",
                   unshared));
  note(!choice.kernels.empty(),
       fmt::format("Only these kernels count: {}.", fmt::join(choice.kernels, ", ")));
  note(!choice.excluded_kernels.empty(),
       fmt::format("These kernels do not count: {}.", fmt::join(choice.excluded_kernels, ", ")));
  note(choice.pair.has_value(),
       "Only this pair counts, each side with all of its launches, however many they were.");
  note(diff.analyses[kNew]->selection.timed(),
       "Both runs are cut at the same times, so the parts may hold different work. With --to, a "
       "slower run does less of it, and shows no growth.");
  note(lacks_source(diff),
       "Some source text is missing. Its lines are matched by their SASS and their position.");
  return notices;
}

}  // namespace pcsample
