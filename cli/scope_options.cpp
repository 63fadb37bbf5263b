#include "cli/scope_options.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "base/shell.h"
#include "cli/verbs.h"
#include "symbolizer/allowlist.h"

namespace pcsample {
namespace {

constexpr double kMostSeconds = 1e9;

template <typename Number>
bool read(const std::string& text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

bool read_time(const std::string& text, int64_t& time_ns) {
  double seconds = 0;
  const bool valid = read(text, seconds) && seconds >= 0 && seconds <= kMostSeconds;
  if (valid) time_ns = std::llround(seconds * 1e9);
  return valid;
}

// Nsight Compute has a slash after the name of a range that is pushed and popped.
bool read_labels(const std::string& text, std::vector<std::string>& labels) try {
  for (const std::string& entry : parse_kernel_lists({&text, 1})) {
    labels.push_back(entry);
    if (entry.ends_with('/')) labels.push_back(entry.substr(0, entry.size() - 1));
  }
  return !Allowlist(labels, {}).empty();
} catch (const Error& error) {
  throw UsageError(std::string("--nvtx-include: ") + error.what());
}

}  // namespace

ScopeOptions::ScopeOptions(CLI::App& app) {
  // `take` says whether the text is what `expected` describes.
  const auto add = [&](const std::string& names, const char* type, const char* help,
                       const char* expected, auto take) {
    const std::string flag = names.substr(names.rfind("--"));
    const auto each = [this, flag, expected, take](const std::string& text) {
      if (!take(text)) throw UsageError(fmt::format("{} takes {}, not '{}'", flag, expected, text));
      typed_.insert(typed_.end(), {flag, text});
    };
    app.add_option_function<std::string>(names, each, help)->type_name(type);
  };
  const auto add_numbers = [&](const char* flag, const char* help, std::vector<Range>& ranges) {
    add(flag, "LIST", help, "numbers such as 0,2,4-7",
        [&ranges](const std::string& text) { return !(ranges = parse_ranges(text)).empty(); });
  };
  add_numbers("--ranks", "Sample only these ranks of a job: 0,2,4-7", scope_.ranks);
  add_numbers("--devices", "Sample only these GPUs, as the program numbers them", scope_.devices);
  add("--delay", "S", "Skip the run's first S seconds", "seconds",
      [this](const std::string& text) { return read_time(text, scope_.from_ns); });
  add("--duration", "S", "Then sample for S seconds", "seconds above 0",
      [this](const std::string& text) {
        return read_time(text, duration_ns_.emplace()) && duration_ns_ > 0;
      });
  add("--profile-from-start", "{on,off}",
      "With off, sample only between cudaProfilerStart and Stop", "on or off",
      [this](const std::string& text) {
        return (scope_.awaits_start = text == "off") || text == "on";
      });
  add("--nvtx-include", "LIST", "Sample only launches under these NVTX ranges or Kokkos labels",
      "labels, written as for --kernels",
      [this](const std::string& text) { return read_labels(text, scope_.labels); });
  add("-s,--launch-skip", "N", "Skip the first N launches that match", "a count",
      [this](const std::string& text) { return read(text, scope_.launch_skip); });
  add("-c,--launch-count", "N", "Then sample each of N launches", "a count above 0",
      [this](const std::string& text) {
        return read(text, scope_.launch_count.emplace()) && scope_.launch_count > 0;
      });
  app.add_flag("--first-launch", scope_.first_launches, "Sample only each kernel's first launch");
}

void ScopeOptions::apply(Settings& settings) const {
  settings.scope = scope_;
  if (duration_ns_) settings.scope.to_ns = scope_.from_ns + *duration_ns_;
  std::vector<std::string> words = typed_;
  if (scope_.first_launches) words.emplace_back("--first-launch");
  settings.run.scope = shell_quoted(words);
}

}  // namespace pcsample
