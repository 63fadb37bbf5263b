// The layout of --help. The man page and the completion read it, and CLI11's own differs by
// release.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace pcsample {

class HelpLayout : public CLI::Formatter {
 public:
  std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode) const override {
    std::string usage = "Usage: " + name + " [OPTIONS]";
    std::string positionals;
    std::string options;
    for (const CLI::Option* option : app->get_options()) {
      const bool positional = option->get_positional();
      if (positional) usage += " " + make_option_usage(option);
      (positional ? positionals : options) += entry(*option, positional);
    }
    if (!positionals.empty()) positionals.insert(0, "\nPositionals:\n");
    return app->get_description() + "\n" + usage + "\n" + positionals + "\nOptions:\n" + options +
           "\n" + app->get_footer() + "\n";
  }

 private:
  static constexpr size_t kHelpColumn = 30;

  std::string entry(const CLI::Option& option, bool positional) const {
    std::string names = "  " + make_option_name(&option, positional) + make_option_opts(&option);
    names += names.size() < kHelpColumn ? std::string(kHelpColumn - names.size(), ' ')
                                        : "\n" + std::string(kHelpColumn, ' ');
    return names + option.get_description() + "\n";
  }
};

}  // namespace pcsample
