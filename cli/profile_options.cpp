#include "cli/profile_options.h"

#include <cmath>

#include "cli/console.h"
#include "cli/launcher.h"
#include "cli/output_path.h"
#include "cli/verbs.h"
#include "store/profile_reader.h"
#include "symbolizer/allowlist.h"

namespace pcsample {

Profile open_profile(const std::string& path) {
  if (finish_abandoned_run(path)) say("finished " + path + " from a killed run");
  const bool running = Workspace::exists(path) && has_settings(parts_path(path));
  return running ? read_unfinished_run(path) : read_profile(path);
}

SelectionOptions::SelectionOptions(CLI::App& app) {
  const auto add_list = [&](const char* flag, std::vector<std::string>& lists, const char* help) {
    return app.add_option(flag, lists, help)->type_name("LIST")->allow_extra_args(false);
  };
  add_list("-k,--kernels", typed_.kernels, "Only these: names, globs, regex:RE or @FILE");
  add_list("--exclude-kernels", typed_.excluded_kernels, "Not these");
  add_list("--stall", typed_.stalls, "Only these stall reasons or families")->delimiter(',');
  app.add_option("--from", typed_.from_s, "Skip the run's first S seconds")->type_name("S");
  app.add_option("--to", typed_.to_s, "Stop S seconds into the run")->type_name("S");
}

Selection SelectionOptions::selection() const {
  Selection selection = typed_;
  const double from_s = selection.from_s.value_or(0);
  const bool ordered = from_s >= 0 && from_s < selection.to_s.value_or(INFINITY);
  if (!ordered) throw UsageError("--from and --to take seconds, with 0 <= from < to");
  try {
    selection.kernels = parse_kernel_lists(typed_.kernels);
    selection.excluded_kernels = parse_kernel_lists(typed_.excluded_kernels);
    [[maybe_unused]] const Allowlist valid(selection.kernels, selection.excluded_kernels);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  return selection;
}

}  // namespace pcsample
