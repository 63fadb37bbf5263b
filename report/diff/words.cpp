#include "report/diff/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "report/text.h"
#include "report/words.h"

namespace pcsample {
namespace {

constexpr size_t kNamedChecks = 5;

std::string percent_text(double share) { return fmt::format("{:.1f}%", 100 * share); }

// A share of a base that is itself mostly noise would mislead.
std::optional<double> share_of_base(const Change& time, double amount_ns) {
  return time.noise_ns() < time.sm_ns(kBase) ? time.relative(amount_ns) : std::nullopt;
}

std::string check_name(const Diff& diff, const GateCheck& check) {
  return check.kernel == kNone ? "the total" : kernel_label(diff, diff.kernels[check.kernel]);
}

std::string list_checks(const std::vector<GateCheck>& checks, const auto& describe) {
  std::vector<std::string> parts(std::min(checks.size(), kNamedChecks));
  std::transform(checks.begin(), checks.begin() + std::ssize(parts), parts.begin(), describe);
  if (parts.size() < checks.size()) {
    parts.push_back(fmt::format("and {} more", checks.size() - parts.size()));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

Presence presence_of(const KernelChange& kernel) {
  return {!kernel.functions[kBase].empty(), !kernel.functions[kNew].empty()};
}

Presence presence_of(const LineChange& line) {
  return {line.places[kBase].has_value(), line.places[kNew].has_value()};
}

std::string_view presence_name(Presence presence) {
  if (presence == kInBoth) return "matched";
  return presence[kNew] ? "added" : "removed";
}

std::string_view direction_name(const Change& time) {
  if (!time.beyond_noise()) return "noise";
  return time.delta_ns() > 0 ? "grew" : "shrank";
}

std::string time_text(double time_ns) { return format_duration(std::llround(time_ns)); }

std::string delta_text(const Change& time) {
  return (time.delta_ns() < 0 ? "-" : "+") + time_text(std::abs(time.delta_ns()));
}

std::string change_text(const Change& time, Presence presence) {
  if (presence != kInBoth) return std::string(presence_name(presence));
  const std::optional<double> growth = share_of_base(time, time.delta_ns());
  if (!growth) return delta_text(time);
  const std::string size = percent_text(std::abs(*growth));
  return (*growth < 0 && size != percent_text(0) ? "-" : "+") + size;
}

std::string noise_text(const Change& time) {
  const std::optional<double> noise = share_of_base(time, time.noise_ns());
  return "±" + (noise ? percent_text(*noise) : time_text(time.noise_ns()));
}

std::string kernel_name(const Diff& diff, const KernelChange& kernel, Side side) {
  const std::vector<Index>& functions = kernel.functions[side];
  if (functions.empty()) return {};
  const std::string& first = diff.profile(side).code.functions[functions.front()].short_name;
  return functions.size() == 1 ? first : fmt::format("{} and {} more", first, functions.size() - 1);
}

std::string kernel_label(const Diff& diff, const KernelChange& kernel) {
  const std::string base = kernel_name(diff, kernel, kBase);
  const std::string now = kernel_name(diff, kernel, kNew);
  if (presence_of(kernel) != kInBoth) return base + now;
  return base == now ? now : fmt::format("{} → {}", base, now);
}

Side shown_side(const LineChange& line) { return line.places[kNew] ? kNew : kBase; }

std::string line_label(const Diff& diff, const LineChange& line) {
  const Side side = shown_side(line);
  return place_label(diff.profile(side).code, line.places[side].value_or(Place{}));
}

std::string line_text(const DiffReport& report, const LineChange& line) {
  const Side side = shown_side(line);
  const Place place = line.places[side].value_or(Place{});
  return report.sources[side]->excerpt(place.file, place.line);
}

std::vector<size_t> families_by_change(const FamilyChanges& families) {
  std::vector<size_t> order;
  for (size_t family = 0; family < families.size(); ++family) {
    if (families[family].larger_ns() > 0) order.push_back(family);
  }
  std::ranges::stable_sort(order, {}, [&](size_t family) { return families[family].rank(); });
  return order;
}

std::string main_family_change(const FamilyChanges& families) {
  const std::vector<size_t> order = families_by_change(families);
  if (order.empty() || !families[order.front()].beyond_noise()) return {};
  return fmt::format("{} {}", kFamilyNames[order.front()], delta_text(families[order.front()]));
}

std::string describe_run(const Profile& profile) {
  if (profile.contexts.empty()) return profile.run.command;
  return fmt::format("{}, on {}, {}, period {}", printable(profile.run.command, kLongestLine),
                     describe_gpus(profile), describe_modes(profile), describe_periods(profile));
}

std::string describe_verdict(const Diff& diff, const Gate& gate) {
  if (!gate.obstacle.empty()) return fmt::format("Failed: {}.", gate.obstacle);
  if (gate.failures.empty()) {
    return fmt::format("Passed: nothing grew by more than {:g}% and beyond noise, in {} {}.",
                       100 * gate.limit, gate.checks, gate.checks == 1 ? "check" : "checks");
  }
  return fmt::format("Failed: growth above {:g}% and beyond noise in {}.", 100 * gate.limit,
                     list_checks(gate.failures, [&](const GateCheck& check) {
                       return fmt::format("{} (+{})", check_name(diff, check),
                                          percent_text(check.growth));
                     }));
}

std::string describe_resolution(const Diff& diff, const Gate& gate) {
  if (gate.unresolved.empty()) return {};
  std::string text = fmt::format(
      "The runs are too short to show growth of {:g}% everywhere. Noise can hide {}.",
      100 * gate.limit, list_checks(gate.unresolved, [&](const GateCheck& check) {
        const std::string seen = fmt::format(" (which shows +{})", percent_text(check.growth));
        return fmt::format("{} in {}{}", percent_text(check.resolution), check_name(diff, check),
                           check.growth > gate.limit ? seen : "");
      }));
  if (!gate.longer)
    return text + " Longer runs help, and so does --period auto in place of windows.";
  return text + fmt::format(" Make both runs about {} times as long.",
                            format_count(std::ceil(*gate.longer)));
}

}  // namespace pcsample
