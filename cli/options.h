// Command-line parsing that several verbs share.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>
#include <optional>
#include <ostream>
#include <string>

#include "cli/scope_options.h"
#include "cli/verbs.h"
#include "report/report.h"
#include "store/part.h"

namespace pcsample {

// False if the words asked for help or the version, which is then printed. Throws UsageError.
bool parse(CLI::App& app, Words words);

// An option whose value is one of a few names.
template <typename T, typename Target>
void add_choice(CLI::App& app, const std::string& flag, Target& target,
                const std::map<std::string, T>& choices, const std::string& help) {
  app.add_option_function<std::string>(
         flag, [&target, choices](const std::string& name) { target = choices.at(name); }, help)
      ->check(CLI::IsMember(choices))
      ->type_name("");
}

// What to sample and how, for a verb that runs a program.
class SamplingOptions {
 public:
  explicit SamplingOptions(CLI::App& app);

  // Parses the options, which end at the first word that is not one, and returns the rest. None if
  // help was printed instead.
  std::optional<Words> parse_up_to_command(Words words);
  Settings settings() const;
  // For a `--period` that lists several, with commas.
  std::vector<Settings> sweep() const;

 private:
  // All but the period.
  Settings common_settings() const;

  CLI::App& app_;
  std::vector<std::string> kernels_;
  std::vector<std::string> excluded_;
  std::string period_ = "auto";
  double budget_percent_ = 5;
  bool trace_ = false;
  std::optional<ScopeOptions> scope_;  // made last, which is its place in the help
};

// --source-root and --source-map: where source files are, if not where they were compiled.
class SourceOptions {
 public:
  // Parsing then throws UsageError for a folder that does not exist.
  explicit SourceOptions(CLI::App& app);

  const std::vector<SourceFolder>& folders() const { return folders_; }
  // Fills in the text that `profile` lacks, from those folders alone.
  void apply(Profile& profile) const;

 private:
  void add(const char* flag, const std::string& folder, std::string replaces);

  std::vector<SourceFolder> folders_;
};

// Where a verb's result goes, and in what format.
class OutputOptions {
 public:
  OutputOptions(CLI::App& app, const std::map<std::string, Format>& formats);

  // As asked for, or else as the output's name ends, or else text.
  Format format() const;
  // Throws if the output is not to be written. It must not be `input`.
  void check(const std::string& input) const;
  void write(const std::function<void(std::ostream&, const Terminal&)>& render) const;

 private:
  std::map<std::string, Format> formats_;
  std::optional<Format> format_;
  std::string path_;
  bool force_ = false;
};

}  // namespace pcsample
