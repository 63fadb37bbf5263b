// Lines and stacks, against nvdisasm's annotations and the PTX's.
#include <gmock/gmock.h>

#include <array>
#include <map>
#include <set>
#include <sstream>

#include "symbolizer/nvdisasm.h"
#include "symbolizer/subprocess.h"
#include "symbolizer/text.h"
#include "tests/symbolizer/cubins.h"

namespace pcsample {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// nvdisasm's annotation of each instruction, by section. It is empty where none precedes it.
std::map<std::string, std::vector<Stack>> annotations(const std::string& cubin, const char* flag) {
  const std::string text = run_tool({find_nvdisasm(), "-c", flag, cubin_path(cubin)},
                                    {std::chrono::minutes(5), SIZE_MAX});
  std::map<std::string, std::vector<Stack>> sections;
  std::string section;
  Stack pending;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(".text.")) {
      section = line.substr(6, line.size() - 7);
    } else if (line.starts_with("//## File")) {
      const std::vector<std::string_view> parts = split(line, '"');
      const std::string number(parts.at(2).substr(std::string_view(", line ").size()));
      pending.push_back(place(parts.at(1), std::stoi(number)));
    } else if (line.starts_with("/*")) {
      sections[section].push_back(std::exchange(pending, {}));
    }
  }
  return sections;
}

using Location = std::array<uint32_t, 3>;  // file, line and column

Location location_at(std::string_view text) {
  Location location{};
  std::istringstream(std::string(text)) >> location[0] >> location[1] >> location[2];
  return location;
}

// In `.loc LOCATION, function_name NAME, inlined_at LOCATION`, the second location stands for the
// stack that it last had.
std::set<Stack> ptx_stacks(const std::string& cubin) {
  const std::string ptx = read_file(CUBIN_DIR "/" + cubin + ".ptx");
  std::map<uint32_t, std::string_view> files;
  for (const std::string_view line : split(ptx, '\n')) {
    if (line.starts_with(".file")) files[location_at(line.substr(5))[0]] = split(line, '"').at(1);
  }
  std::set<Stack> stacks;
  std::map<Location, Stack> latest;
  for (const std::string_view line : split(ptx, '\n')) {
    if (!line.starts_with(".loc\t")) continue;
    constexpr std::string_view kInlinedAt = "inlined_at";
    const size_t site = line.find(kInlinedAt);
    Stack stack;
    if (site != std::string_view::npos) {
      stack = latest.at(location_at(line.substr(site + kInlinedAt.size())));
    }
    const Location location = location_at(line.substr(4));
    stack.insert(stack.begin(), place(files.at(location[0]), location[1]));
    stacks.insert(latest[location] = stack);
  }
  return stacks;
}

class AnyBuild : public Build {};

TEST_P(AnyBuild, EveryInstructionHasSassAndTheLineThatNvdisasmGives) {
  const Code code = symbolize_fixture(GetParam());
  const auto expected = annotations(GetParam(), "-g");
  ASSERT_EQ(code.functions.size(), expected.size());
  size_t compared = 0;
  for (const Function& function : code.functions) {
    SCOPED_TRACE(function.mangled_name);
    EXPECT_EQ(function.sass_problem, "");
    const std::vector<Stack>& notes = expected.at(function.mangled_name);
    ASSERT_EQ(function.instructions.size(), notes.size());
    Stack line;
    for (size_t i = 0; i < notes.size(); ++i) {
      const Instruction& instruction = function.instructions[i];
      ASSERT_THAT(instruction.sass, ContainsRegex("^(@!?U?P[0-9T] )?[A-Z]"));
      ASSERT_THAT(instruction.sass, Not(ContainsRegex("\\.L_|  |;")));
      if (!notes[i].empty()) line = {notes[i].back()};
      if (is_slow_path(instruction)) continue;
      Stack stack = stack_of(code, instruction.frame);
      stack.resize(std::min<size_t>(stack.size(), 1));
      ASSERT_EQ(stack, line) << "at instruction " << i;
      compared += stack.size();
    }
  }
  EXPECT_GT(compared, 100);
}

INSTANTIATE_TEST_SUITE_P(Cubins, AnyBuild,
                         testing::Values("lineinfo.sm_75", "lineinfo.sm_80", "lineinfo.sm_90",
                                         "lineinfo.sm_100", "lineinfo.sm_120", "debug.sm_80",
                                         "debug.sm_120", "linked.sm_80", "linked.sm_90",
                                         "linked.sm_120", "linked_debug.sm_90", "library.sm_75",
                                         "library.sm_80", "library.sm_90", "library.sm_100",
                                         "library.sm_120"),
                         test_name);

class LibraryBuild : public Build {};

TEST_P(LibraryBuild, StacksAreThoseThatNvdisasmGives) {
  const Code code = symbolize_fixture(GetParam());
  const auto notes = annotations(GetParam(), "-gi");
  size_t deepest = 0;
  for (const Function& function : code.functions) {
    if (function.mangled_name == "calls_scan") continue;
    const std::vector<Stack> stacks = stacks_of(code, function);
    const std::vector<Stack>& expected = notes.at(function.mangled_name);
    ASSERT_EQ(stacks.size(), expected.size());
    for (size_t i = 0; i < stacks.size(); ++i) {
      if (expected[i].empty()) continue;
      ASSERT_EQ(stacks[i], expected[i]) << function.mangled_name << ", instruction " << i;
      deepest = std::max(deepest, stacks[i].size());
    }
  }
  EXPECT_GE(deepest, 6);
}

// ptxas moves and merges instructions, so which of the PTX's stacks each one has is its choice.
TEST_P(LibraryBuild, WhereNvdisasmIsWrongEveryStackIsOneOfThePtx) {
  const std::set<Stack> expected = ptx_stacks(GetParam());
  const Code code = symbolize_fixture(GetParam(), {"calls_scan"});
  size_t deepest_outlined = 0;
  for (const Instruction& instruction : code.functions[0].instructions) {
    if (is_slow_path(instruction)) continue;
    const Stack stack = stack_of(code, instruction.frame);
    ASSERT_TRUE(expected.contains(stack)) << testing::PrintToString(stack);
    if (!instruction.routine.empty()) deepest_outlined = std::max(deepest_outlined, stack.size());
  }
  EXPECT_GE(deepest_outlined, 4);
}

// Files are left out: where one call site has callees in two files, ptxas can record the first
// file for both.
TEST_P(LibraryBuild, EveryStackHasTheLineNumbersOfOneOfThePtx) {
  const auto numbers = [](Stack stack) {
    for (std::string& place : stack) place.erase(0, place.rfind(':'));
    return stack;
  };
  std::set<Stack> expected;
  for (const Stack& stack : ptx_stacks(GetParam())) expected.insert(numbers(stack));
  const Code code = symbolize_fixture(GetParam());
  for (const Function& function : code.functions) {
    for (const Instruction& instruction : function.instructions) {
      if (is_slow_path(instruction)) continue;
      const Stack stack = stack_of(code, instruction.frame);
      ASSERT_TRUE(expected.contains(numbers(stack))) << testing::PrintToString(stack);
    }
  }
}

TEST_P(LibraryBuild, LibraryCodeIsChargedToTheUsersLine) {
  const Code code = symbolize_fixture(GetParam(), {"sort_block"});
  size_t in_sort = 0;
  for (const Instruction& instruction : code.functions[0].instructions) {
    const Stack charged = stack_of(code, instruction.user_frame);
    ASSERT_THAT(charged, ElementsAre(HasSubstr("library.cu:")));
    in_sort += charged[0] == mark("sort") ? 1 : 0;
  }
  EXPECT_GT(in_sort, code.functions[0].instructions.size() / 2);
}

INSTANTIATE_TEST_SUITE_P(Cubins, LibraryBuild,
                         testing::Values("library.sm_75", "library.sm_80", "library.sm_90",
                                         "library.sm_100", "library.sm_120"),
                         test_name);

}  // namespace
}  // namespace pcsample
