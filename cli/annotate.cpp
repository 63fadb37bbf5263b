// pcsample annotate: source and SASS with their samples, in the terminal.

#include <climits>

#include "cli/options.h"
#include "cli/output_path.h"
#include "cli/profile_options.h"
#include "report/annotation.h"

namespace pcsample {
namespace {

constexpr const char* kExamples = R"(Examples:
  pcsample annotate
  pcsample annotate run.db --kernels 'stencil*' --view source
  pcsample annotate --view sass --all | less -S)";

}  // namespace

int annotate_verb(Words words) {
  using View = AnnotationOptions::View;
  CLI::App app("Shows kernels' source and SASS with their samples.", "pcsample annotate");
  app.footer(kExamples);
  std::string path = kDefaultProfile;
  AnnotationOptions options;
  std::optional<int> top;
  app.add_option("FILE", path, "The profile")->type_name("")->capture_default_str();
  add_choice<View>(app, "--view", options.view,
                   {{"source", View::kSource}, {"sass", View::kSass}, {"both", View::kBoth}},
                   "What to list. Default: both");
  app.add_option("--top", top, "Kernels to show; 0 for all. Default: 1, or all of --kernels")
      ->check(CLI::Range(0, INT_MAX).description(""))
      ->type_name("N");
  app.add_flag("--all", options.all, "List cold stretches too");
  SelectionOptions part(app);
  SourceOptions sources(app);
  OutputOptions output(app, {{"text", Format::kText}});
  if (!parse(app, words)) return 0;
  Selection selection = part.selection();
  output.check(path);
  options.top = top.value_or(selection.kernels.empty() ? 1 : 0);
  options.chosen.kernels.swap(selection.kernels);
  options.chosen.excluded_kernels.swap(selection.excluded_kernels);

  Profile profile = open_profile(path);
  sources.apply(profile);
  const Analysis analysis = analyze(profile, selection);
  select_functions(profile, options.chosen);  // a wrong name must not leave an empty output
  output.write([&](std::ostream& out, const Terminal& terminal) {
    options.terminal = terminal;
    write_annotation(out, analysis, options);
  });
  return 0;
}

}  // namespace pcsample
