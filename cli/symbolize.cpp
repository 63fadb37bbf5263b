// pcsample symbolize: lists every instruction of a cubin with its SASS and source.

#include <set>

#include "base/files.h"
#include "cli/console.h"
#include "cli/options.h"
#include "store/packing.h"
#include "symbolizer/naming.h"
#include "symbolizer/symbolizer.h"

namespace pcsample {

int symbolize_verb(Words words) {
  CLI::App app("Lists a cubin's SASS with its source lines. Needs no GPU.", "pcsample symbolize");
  app.footer("Example:\n  nvcc -cubin -lineinfo -arch=sm_90 k.cu && pcsample symbolize k.cubin");
  std::string path;
  app.add_option("CUBIN", path, "From nvcc -cubin, cuobjdump -xelf or a JIT compiler's cache")
      ->type_name("")
      ->required();
  OutputOptions output(app,
                       {{"text", Format::kText}, {"csv", Format::kCsv}, {"json", Format::kJson}});
  if (!parse(app, words)) return 0;
  output.check(path);

  const std::string image = read_file(path, kMaxCubinBytes);
  Code code;
  try {
    symbolize(std::vector<CubinRequest>{{image}}, SourceText::kSkip, code);
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
  assign_short_names(code);

  if (output.format() == Format::kCsv) {  // which has no place for them
    std::set<std::string> problems;
    for (const Function& function : code.functions) {
      problems.insert({function.sass_problem, function.line_problem});
    }
    problems.erase("");
    for (const std::string& problem : problems) say(problem);
  }
  output.write([&](std::ostream& out, const Terminal& terminal) {
    write_listing(out, code, output.format(), terminal);
  });
  return 0;
}

}  // namespace pcsample
