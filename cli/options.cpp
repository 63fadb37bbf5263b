#include "cli/options.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <iostream>
#include <sstream>

#include "cli/console.h"
#include "cli/help/layout.h"
#include "cli/output_path.h"
#include "symbolizer/allowlist.h"
#include "symbolizer/stored_cubins.h"

namespace pcsample {
namespace {

namespace fs = std::filesystem;

bool takes_value(const CLI::App& app, const std::string& name) {
  const CLI::Option* option = app.get_option_no_throw(name);
  return option != nullptr && option->get_items_expected_min() > 0;
}

// Whether the word after `word`, which starts with a dash, is its value.
bool value_follows(const CLI::App& app, const std::string& word) {
  if (word.starts_with("--")) return takes_value(app, word);
  for (size_t i = 1; i < word.size(); ++i) {
    if (takes_value(app, {'-', word[i]})) return i + 1 == word.size();
  }
  return false;
}

std::optional<uint32_t> parse_period(const std::string& text) {
  if (text == "auto") return std::nullopt;
  uint64_t period = 0;
  const char* end = text.data() + text.size();
  const bool number = std::from_chars(text.data(), end, period).ptr == end;
  if (number && period >= kMinPeriod && period <= kMaxPeriod) return period;

  std::string message =
      fmt::format("--period takes auto, or N from {} to {} for a sample every 2^N cycles, not '{}'",
                  kMinPeriod, kMaxPeriod, text);
  const uint64_t exponent = std::bit_width(period) - 1;
  if (number && period > kMaxPeriod && exponent <= kMaxPeriod) {
    message += fmt::format("; --period {} means {} cycles", exponent, uint64_t{1} << exponent);
  }
  throw UsageError(message);
}

}  // namespace

bool parse(CLI::App& app, Words words) {
  std::vector<std::string> reversed(words.rbegin(), words.rend());
  app.formatter(std::make_shared<HelpLayout>());
  try {
    app.parse(reversed);
    return true;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see `{} --help`", error.what(), app.get_name()));
  }
}

SamplingOptions::SamplingOptions(CLI::App& app) : app_(app) {
  app.add_option("-k,--kernels", kernels_,
                 "Sample only these: names, globs, regex:RE or @FILE, separated by commas")
      ->type_name("LIST")
      ->allow_extra_args(false);
  app.add_option("--exclude-kernels", excluded_, "Leave these out")
      ->type_name("LIST")
      ->allow_extra_args(false);
  app.add_option("--period", period_, "One sample per SM every 2^N cycles: 5 to 31, or auto")
      ->type_name("N")
      ->capture_default_str();
  app.add_option("--overhead-budget", budget_percent_,
                 "The share of run time that windows may cost, at fine periods")
      ->type_name("PCT")
      ->capture_default_str();
  app.add_flag("--trace", trace_, "Also record launches, copies, and NVTX and Kokkos labels");
  scope_.emplace(app);
}

// CLI11 never sees the program's words, some of which it would take apart.
std::optional<Words> SamplingOptions::parse_up_to_command(Words words) {
  size_t end = 0;
  while (end < words.size() && words[end].starts_with('-') && words[end] != "--") {
    end = std::min(words.size(), end + (value_follows(app_, words[end]) ? 2 : 1));
  }
  if (!parse(app_, words.first(end))) return std::nullopt;
  if (end < words.size() && words[end] == "--") ++end;
  if (end == words.size()) {
    throw UsageError(fmt::format("name a program to run; see `{} --help`", app_.get_name()));
  }
  return words.subspan(end);
}

std::vector<Settings> SamplingOptions::sweep() const {
  const Settings common = common_settings();
  std::vector<Settings> sweep;
  std::istringstream periods(period_ + ",");
  for (std::string period; std::getline(periods, period, ',');) {
    sweep.emplace_back(common).run.period = parse_period(period);
  }
  return sweep;
}

Settings SamplingOptions::settings() const {
  Settings settings = common_settings();
  settings.run.period = parse_period(period_);
  return settings;
}

Settings SamplingOptions::common_settings() const {
  const bool budget_valid = budget_percent_ > 0 && budget_percent_ <= 1e6;
  if (!budget_valid) throw UsageError("--overhead-budget takes a percentage above 0");
  Settings settings{.budget = budget_percent_ / 100, .trace = trace_};
  scope_->apply(settings);
  try {
    settings.run.kernels = parse_kernel_lists(kernels_);
    settings.run.excluded_kernels = parse_kernel_lists(excluded_);
    [[maybe_unused]] const Allowlist valid(settings.run.kernels, settings.run.excluded_kernels);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  return settings;
}

SourceOptions::SourceOptions(CLI::App& app) {
  const auto add_list = [&](const char* flag, const char* type, const char* help, auto each) {
    app.add_option_function<std::vector<std::string>>(
           flag,
           [each](const std::vector<std::string>& values) { std::ranges::for_each(values, each); },
           help)
        ->type_name(type)
        ->allow_extra_args(false);
  };
  add_list("--source-root", "DIR",
           "Look for sources in this folder too, by the ends of their paths",
           [this](const std::string& folder) { add("--source-root", folder, ""); });
  add_list("--source-map", "OLD=NEW", "What was compiled in folder OLD is now in NEW",
           [this](const std::string& pair) {
             const size_t equals = pair.find('=');
             if (equals == 0 || equals == std::string::npos) {
               throw UsageError(fmt::format("--source-map takes OLD=NEW, not '{}'", pair));
             }
             add("--source-map", pair.substr(equals + 1),
                 fs::path(pair.substr(0, equals)).lexically_normal());
           });
}

// Resolved now, because a killed run may be finished from another directory.
void SourceOptions::add(const char* flag, const std::string& folder, std::string replaces) {
  std::error_code absent;
  const fs::path real = fs::canonical(folder, absent);
  if (!fs::is_directory(real, absent)) {
    throw UsageError(fmt::format("{} takes a folder, and '{}' is not one", flag, folder));
  }
  folders_.push_back({real, std::move(replaces)});
}

void SourceOptions::apply(Profile& profile) const { fill_sources(profile, folders_); }

OutputOptions::OutputOptions(CLI::App& app, const std::map<std::string, Format>& formats)
    : formats_(formats) {
  add_choice(app, "--format", format_, formats, "Default: as the name of -o ends, or text");
  app.add_option("-o,--output", path_, "Write here, not to standard output")->type_name("FILE");
  app.add_flag("-f,--force", force_, "Replace that file if it exists");
}

Format OutputOptions::format() const {
  if (format_) return *format_;
  for (const auto& [name, format] : formats_) {
    if (path_.ends_with("." + name)) return format;
  }
  return Format::kText;
}

void OutputOptions::check(const std::string& input) const {
  std::error_code ignored;
  const fs::path folder = fs::absolute(path_, ignored).parent_path();
  if (!path_.empty() && !fs::exists(path_, ignored) && access(folder.c_str(), W_OK) != 0) {
    const int code = errno;
    throw system_error("cannot write " + path_, code);
  }
  if (!fs::is_regular_file(path_, ignored)) return;
  if (fs::equivalent(path_, input, ignored)) throw UsageError(path_ + " is also the input");
  check_replaceable(fs::canonical(path_), force_);
}

void OutputOptions::write(const std::function<void(std::ostream&, const Terminal&)>& render) const {
  std::ofstream file;
  if (!path_.empty()) file.open(path_, std::ios::binary);
  std::ostream& out = path_.empty() ? std::cout : file;
  if (out) render(out, path_.empty() ? terminal_of(STDOUT_FILENO) : Terminal{.width = 0});
  if (!out.flush()) {
    const int code = errno;
    throw system_error("cannot write " + (path_.empty() ? "the output" : path_), code);
  }
}

}  // namespace pcsample
