// libFuzzer's entry points, for the parser that `--target=NAME` picks. A parser may refuse its
// input with an Error. Any other exception, a broken promise or a sanitizer's report is a finding.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>
#include <sstream>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "report/report.h"
#include "store/profile_reader.h"
#include "symbolizer/allowlist.h"
#include "symbolizer/cubin.h"
#include "symbolizer/line_extensions.h"
#include "symbolizer/listing.h"
#include "symbolizer/names.h"
#include "symbolizer/redaction.h"
#include "symbolizer/separate_code.h"
#include "symbolizer/stacks.h"
#include "tests/fuzz/inputs.h"

namespace pcsample {
namespace {

void require(bool kept, const char* promise) {
  if (!kept) throw std::logic_error(promise);
}

void cubin(std::string_view input) {
  const size_t blanked_bytes = without_source_text(input).size();
  require(blanked_bytes == 0 || blanked_bytes == input.size(), "blanking keeps the layout");
  has_separate_functions(input);
  size_t instructions = 0;
  for (const CodeSection& section : read_cubin(input).code) {
    instructions += section.instruction_count;
  }
  require(instructions <= input.size() / kInstructionBytes, "the code fits in the cubin");
}

// One part for each section, in order of name.
DebugSections debug_sections(std::string_view input) {
  DebugSections debug = Cubin().debug;
  for (auto& [name, bytes] : debug) bytes = take_part(input);
  return debug;
}

void line_extensions(std::string_view input) {
  DebugSections debug = debug_sections(input);
  extract_line_extensions(debug.at(".debug_line"), debug.at(".debug_str"));
}

// The line table and the inlined calls of -G too. Unlike in the product, libdwarf runs in this
// process, so that the fuzzer sees which of our code is reached.
void stacks(std::string_view input) {
  const Cubin cubin{.debug = debug_sections(input)};
  Stacks stacks(cubin);
  for (uint32_t index = 0; index < 100; ++index) {
    for (const Index frame : stacks.locate({.index = index, .instruction_count = 64}).frames) {
      require(frame == kNone || frame < stacks.frames().size(), "an instruction's frame exists");
    }
  }
  for (Index i = 0; i < stacks.frames().size(); ++i) {
    const Frame& frame = stacks.frames()[i];
    require(frame.file < stacks.files().size(), "a frame's file exists");
    require(frame.caller == kNone || frame.caller < i, "a caller is an earlier frame");
  }
}

void listing(std::string_view input) {
  auto functions = parse_raw_listing(input, std::vector<size_t>{1, 3, 100});
  for (const auto& [name, instructions] : parse_listing(input)) functions.push_back(instructions);
  for (const std::vector<std::string>& instructions : functions) {
    for (const std::string& sass : instructions) {
      require(std::ranges::all_of(sass, [](char c) { return c >= ' ' && c <= '~'; }),
              "SASS is printable");
    }
  }
}

void names(std::string_view input) {
  std::vector<std::string> mangled;
  while (!input.empty()) mangled.emplace_back(take_part(input));
  CalleeNames().among(std::vector<std::string_view>(mangled.begin(), mangled.end()));
  const std::vector<std::string> names = short_names(mangled);
  require(std::set(names.begin(), names.end()).size() == mangled.size(), "short names differ");
}

void allowlist(std::string_view input) {
  const std::vector entry = {std::string(take_part(input))};
  require(Allowlist(entry, {}).selects(input) != Allowlist({}, entry).selects(input),
          "an entry excludes what it would select");
  nearest_names(entry[0], std::vector{std::string(input)}, 1);
}

// As the contents of a list file, and then typed, where the input must not name any other file.
void kernel_lists(std::string_view input) {
  static const TempDir folder;
  write_file(folder.path() / "list", input);
  std::string typed(input);
  std::erase(typed, '@');
  for (const std::string& entry :
       parse_kernel_lists(std::vector{"@" + (folder.path() / "list").string(), typed})) {
    require(!entry.empty(), "no entry is empty");
  }
}

// A stranger's profile, through every renderer.
void profile(std::string_view input) {
  static const TempDir folder;
  write_file(folder.path() / "profile", input);
  const Profile read = read_profile(folder.path() / "profile");
  const size_t pick = content_hash(input);
  const Analysis analysis = analyze(read, pick % 5 == 0 ? Selection{.from_s = 0.3} : Selection{});
  std::ostringstream out;
  write_report(
      out, analysis,
      {.format = static_cast<Format>(pick / 5 % (1 + static_cast<size_t>(Format::kChromeTrace))),
       .by = static_cast<By>(pick / 64 % (1 + static_cast<size_t>(By::kDevice)))});
}

void (*target)(std::string_view) = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::map<std::string, decltype(target)> targets = {
      {"allowlist", allowlist},       {"cubin", cubin},
      {"kernel_lists", kernel_lists}, {"line_extensions", line_extensions},
      {"listing", listing},           {"names", names},
      {"profile", profile},           {"stacks", stacks}};
  for (const auto& [name, run] : targets) {
    if (*argc > 1 && (*argv)[1] == "--target=" + name) target = run;
  }
  if (target != nullptr) return 0;
  std::fputs("usage: fuzzer --target=NAME [LIBFUZZER OPTION...]\n", stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) try {
  target({data, size});
  return 0;
} catch (const Error&) {
  return 0;
}

}  // namespace pcsample
