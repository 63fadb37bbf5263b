// The cubins that the build compiles from fixtures/, and ways to look at their symbolized code.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "base/files.h"
#include "symbolizer/symbolizer.h"

namespace pcsample {

inline std::string cubin_path(const std::string& name) { return CUBIN_DIR "/" + name + ".cubin"; }

inline Code symbolize_image(std::string_view image, std::vector<std::string> functions = {},
                            SourceText sources = SourceText::kSkip) {
  const CubinRequest request{image, std::move(functions)};
  Code code;
  symbolize({&request, 1}, sources, code);
  return code;
}

inline Code symbolize_fixture(const std::string& name, std::vector<std::string> functions = {},
                              SourceText sources = SourceText::kSkip) {
  return symbolize_image(read_file(cubin_path(name)), std::move(functions), sources);
}

// `file:line`, with no folder.
inline std::string place(const std::filesystem::path& file, uint32_t line) {
  return file.filename().string() + ":" + std::to_string(line);
}

using Stack = std::vector<std::string>;  // places, innermost first

inline Stack stack_of(const Code& code, Index frame) {
  Stack stack;
  for (; frame != kNone; frame = code.frames.at(frame).caller) {
    stack.push_back(place(code.files.at(code.frames.at(frame).file).path, code.frames[frame].line));
  }
  return stack;
}

inline std::vector<Stack> stacks_of(const Code& code, const Function& function) {
  std::vector<Stack> stacks(function.instructions.size());
  std::ranges::transform(
      function.instructions, stacks.begin(),
      [&](const Instruction& instruction) { return stack_of(code, instruction.frame); });
  return stacks;
}

// The place of the comment `mark: NAME` in the fixtures.
inline std::string mark(const std::string& name) {
  for (const auto& file : std::filesystem::recursive_directory_iterator(FIXTURE_DIR)) {
    if (!file.is_regular_file()) continue;
    const std::string text = read_file(file);
    const size_t found = text.find(" mark: " + name + "\n");
    if (found == std::string::npos) continue;
    const std::string_view before(text.data(), found);
    return place(file, 1 + std::ranges::count(before, '\n'));
  }
  throw std::invalid_argument("no mark " + name);
}

inline bool is_slow_path(const Instruction& instruction) {
  return instruction.routine.starts_with("__cuda_");
}

// For tests of several cubins, by name.
class Build : public testing::TestWithParam<std::string> {};

inline std::string test_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace(name, '.', '_');
  return name;
}

}  // namespace pcsample
