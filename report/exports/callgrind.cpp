// Valgrind's Callgrind format. The events are `samples` and each stall reason; inlining is a call.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include <unordered_map>
#include <utility>

#include "report/exports/stacks.h"
#include "report/formats.h"

namespace pcsample {
namespace {

// Samples by event. Event 0 is the sum of the others.
using Events = std::map<size_t, uint64_t>;

// A name is spelled out once and numbered after that, so its own text is never read as a number.
class Names {
 public:
  std::string mention(const std::string& name) {
    const auto [entry, added] = numbers_.try_emplace(name, numbers_.size() + 1);
    if (!added) return fmt::format("({})", entry->second);
    return fmt::format("({}) {}", entry->second, name.empty() ? "???" : name);
  }

 private:
  std::unordered_map<std::string, size_t> numbers_;
};

// Events' names are single words that start with a letter, and differ.
std::string event_name(const std::string& stall, std::set<std::string>& taken) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const bool word = std::isalpha(static_cast<unsigned char>(stall[0])) != 0 &&
                    std::ranges::all_of(stall, in_word);
  std::string name = word ? stall : "stall";
  for (size_t number = taken.size(); !taken.insert(name).second; ++number) {
    name = fmt::format("stall{}", number);
  }
  return name;
}

class Writer {
 public:
  Writer(std::ostream& out, const Analysis& analysis) : out_(out), analysis_(analysis) {}

  void write() {
    write_header();
    for_each_kernel(analysis_, [this](const KernelStacks& stacks) { write_kernel(stacks); });
    out_ << "\ntotals:";
    write_events(total_);
  }

 private:
  // Its file and its name.
  using Function = std::pair<std::string, std::string>;

  void write_header() {
    const Profile& profile = analysis_.profile;
    out_ << "# callgrind format\nversion: 1\ncreator: pcsample\ncmd: "
         << export_text(profile.run.command) << '\n';
    for (const std::string& comment : export_comments(analysis_)) {
      out_ << "desc: " << comment << '\n';
    }
    out_ << "positions: instr line\n";
    std::vector<std::string> names{"samples"};
    std::set<std::string> taken{"samples"};
    events_.resize(profile.stalls.size());
    for (const StallCost& reason : analysis_.total.stalls) {
      const std::string& stall = profile.stalls[reason.stall];
      events_[reason.stall] = names.size();
      names.push_back(event_name(stall, taken));
      out_ << fmt::format("event: {} : {}\n", names.back(), export_text(stall));
    }
    out_ << fmt::format("events: {}\n", fmt::join(names, " "));
  }

  // As under Callgrind's --separate-callers, a name goes on with its callers'. Kernels then share
  // no function, and no function calls itself, so inclusive costs are exact.
  std::vector<Function> functions_of(const KernelStacks& stacks) const {
    std::vector<Function> functions;
    for (const StackFrame& frame : stacks.frames) {
      std::string name = export_text(frame.function);
      if (frame.caller != kNone) name += "'" + functions[frame.caller].second;
      functions.emplace_back(
          frame.file == kNone ? "" : export_text(analysis_.profile.code.files[frame.file].path),
          std::move(name));
    }
    return functions;
  }

  void write_kernel(const KernelStacks& stacks) {
    const std::vector<Function> functions = functions_of(stacks);
    std::vector<Events> inclusive(functions.size());
    const Function* current = nullptr;
    const auto enter = [&](const Function& function) {
      if (current != nullptr && *current == function) return;
      current = &function;
      out_ << "\nfl=" << files_.mention(function.first)
           << "\nfn=" << functions_.mention(function.second) << '\n';
    };

    Events own;
    for (auto cost = stacks.costs.begin(); cost != stacks.costs.end(); ++cost) {
      own[0] += cost->samples;
      own[events_[cost->stall]] += cost->samples;
      if (cost + 1 != stacks.costs.end() && cost[1].offset == cost->offset) continue;
      enter(functions[cost->frame]);
      out_ << fmt::format("{:#x} {}", cost->offset, stacks.frames[cost->frame].line);
      write_events(own);
      add(inclusive[cost->frame], own);
      add(total_, std::exchange(own, {}));
    }

    // One call for each call site and function, however many of that function's lines have costs.
    std::map<std::pair<Index, Function>, Events> calls;
    for (size_t frame = functions.size(); frame-- > 0;) {
      const Index caller = stacks.frames[frame].caller;
      if (caller == kNone) continue;
      add(inclusive[caller], inclusive[frame]);
      add(calls[{caller, functions[frame]}], inclusive[frame]);
    }
    for (const auto& [call, events] : calls) {
      const auto& [caller, callee] = call;
      enter(functions[caller]);
      out_ << "cfi=" << files_.mention(callee.first)
           << "\ncfn=" << functions_.mention(callee.second) << "\ncalls=1 0x0 0\n0x0 "
           << stacks.frames[caller].line;
      write_events(events);
    }
  }

  static void add(Events& sum, const Events& more) {
    for (const auto& [event, samples] : more) sum[event] += samples;
  }

  // Zeros at the end are left out.
  void write_events(const Events& events) {
    std::string text;
    size_t next = 0;
    for (const auto& [event, samples] : events) {
      for (; next < event; ++next) text += " 0";
      fmt::format_to(std::back_inserter(text), " {}", samples);
      ++next;
    }
    out_ << (text.empty() ? " 0" : text) << '\n';
  }

  std::ostream& out_;
  const Analysis& analysis_;
  std::vector<size_t> events_;  // of each of Profile::stalls
  Names files_;
  Names functions_;
  Events total_;
};

}  // namespace

void write_callgrind(std::ostream& out, const Analysis& analysis) { Writer(out, analysis).write(); }

}  // namespace pcsample
