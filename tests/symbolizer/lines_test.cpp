// Lines, stacks and SASS of sound cubins, against planted lines and nvdisasm's own annotations.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "symbolizer/listing.h"
#include "symbolizer/nvdisasm.h"
#include "symbolizer/sources.h"
#include "symbolizer/subprocess.h"
#include "symbolizer/text.h"
#include "tests/symbolizer/cubins.h"

namespace pcsample {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

// The place of the comment `// mark: NAME` in the fixtures.
std::string mark(const std::string& name) {
  for (const auto& file : std::filesystem::directory_iterator(FIXTURE_DIR)) {
    const std::string text = read_file(file);
    const size_t found = text.find("// mark: " + name + "\n");
    if (found == std::string::npos) continue;
    const std::string_view before(text.data(), found);
    return place(file, 1 + std::ranges::count(before, '\n'));
  }
  throw std::invalid_argument("no mark " + name);
}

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

bool is_slow_path(const Instruction& instruction) {
  return instruction.routine.starts_with("__cuda_");
}

class Build : public testing::TestWithParam<std::string> {};
class AnyBuild : public Build {};

std::string test_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace(name, '.', '_');
  return name;
}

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
                                         "linked.sm_120", "linked_debug.sm_90", "library.sm_80",
                                         "library.sm_120"),
                         test_name);

class LibraryBuild : public Build {};

TEST_P(LibraryBuild, StacksAreThoseThatNvdisasmGives) {
  const Code code = symbolize_fixture(GetParam(), {"sort_block"});
  const std::vector<Stack> stacks = stacks_of(code, code.functions[0]);
  const std::vector<Stack> expected = annotations(GetParam(), "-gi").at("sort_block");
  ASSERT_EQ(stacks.size(), expected.size());
  size_t deepest = 0;
  for (size_t i = 0; i < stacks.size(); ++i) {
    if (expected[i].empty()) continue;
    ASSERT_EQ(stacks[i], expected[i]) << "at instruction " << i;
    deepest = std::max(deepest, stacks[i].size());
  }
  EXPECT_GE(deepest, 6);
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

INSTANTIATE_TEST_SUITE_P(Cubins, LibraryBuild, testing::Values("library.sm_80", "library.sm_120"),
                         test_name);

class PlantedBuild : public Build {};

Stack wave_at(const std::string& site) { return {mark("wave"), mark("blend"), mark(site)}; }

TEST_P(PlantedBuild, EachCallSiteOfAHelperHasItsOwnStack) {
  const Code code = symbolize_fixture(GetParam(), {"two_sites"});
  EXPECT_THAT(stacks_of(code, code.functions[0]),
              IsSupersetOf({wave_at("first site"), wave_at("second site")}));
  for (const Instruction& instruction : code.functions[0].instructions) {
    if (stack_of(code, instruction.frame) != wave_at("first site")) continue;
    const Frame& wave = code.frames[instruction.frame];
    const Frame& blend = code.frames[wave.caller];
    EXPECT_EQ(wave.function, "wave");
    EXPECT_EQ(blend.function, "blend");
    EXPECT_EQ(code.frames[blend.caller].function, "");
    EXPECT_EQ(instruction.user_frame, instruction.frame);
  }
}

// From sm_90 on nvdisasm gets these stacks wrong, so the marks are the only oracle.
TEST_P(PlantedBuild, CodeInlinedIntoANoinlineFunctionHasItsStack) {
  const Code code = symbolize_fixture(GetParam());
  std::set<Stack> waves;
  for (const Function& function : code.functions) {
    for (const Stack& stack : stacks_of(code, function)) {
      if (!stack.empty() && stack[0] == mark("wave")) waves.insert(stack);
    }
  }
  EXPECT_THAT(waves,
              testing::UnorderedElementsAre(wave_at("first site"), wave_at("second site"),
                                            wave_at("outlined site"), wave_at("calling site")));
}

TEST_P(PlantedBuild, KernelsHaveTheNamesOfTheSource) {
  Code code = symbolize_fixture(GetParam());
  assign_short_names(code);
  for (const char* name : {"two_sites", "hidden", "file_local", "apply"}) {
    EXPECT_THAT(code.functions, Contains(Field(&Function::short_name, name)));
  }
}

INSTANTIATE_TEST_SUITE_P(Cubins, PlantedBuild,
                         testing::Values("lineinfo.sm_75", "lineinfo.sm_90", "lineinfo.sm_120",
                                         "debug.sm_80", "debug.sm_120", "linked.sm_80",
                                         "linked.sm_90", "linked_debug.sm_90"),
                         test_name);

class WholeProgramBuild : public Build {};

TEST_P(WholeProgramBuild, ASlowPathIsNamedAndChargedToNoLine) {
  const Code code = symbolize_fixture(GetParam(), {"divide"});
  const std::vector<Instruction>& instructions = code.functions[0].instructions;
  EXPECT_THAT(instructions, Contains(Field(&Instruction::routine, HasSubstr("div_rn"))));
  for (const Instruction& instruction : instructions) {
    EXPECT_EQ(instruction.frame == kNone, is_slow_path(instruction));
    EXPECT_EQ(instruction.user_frame == kNone, is_slow_path(instruction));
  }
  EXPECT_THAT(stacks_of(code, code.functions[0]), Contains(Stack{mark("division")}));
}

TEST_P(WholeProgramBuild, ACallLeadsToTheStartOfItsRoutine) {
  const Code code = symbolize_fixture(GetParam(), {"calls"});
  const std::vector<Instruction>& instructions = code.functions[0].instructions;
  const auto call = std::ranges::find_if(
      instructions, [](const Instruction& each) { return each.sass.starts_with("CALL"); });
  ASSERT_NE(call, instructions.end());
  const size_t target =
      std::stoul(call->sass.substr(call->sass.rfind(" 0x")), nullptr, 16) / kInstructionBytes;
  EXPECT_EQ(instructions.at(target - 1).routine, "");
  EXPECT_EQ(instructions.at(target).routine, "outlined");
  EXPECT_NE(instructions.at(target).frame, kNone);
}

INSTANTIATE_TEST_SUITE_P(Cubins, WholeProgramBuild,
                         testing::Values("lineinfo.sm_75", "lineinfo.sm_90", "lineinfo.sm_120"),
                         test_name);

class LinkedBuild : public Build {};

TEST_P(LinkedBuild, ALaterUnitHasItsOwnFilesAndNames) {
  const Code code = symbolize_fixture(GetParam(), {"second_unit"});
  EXPECT_THAT(stacks_of(code, code.functions[0]),
              Contains(Stack{mark("exponent"), mark("exponent site")}));
  EXPECT_THAT(code.frames, Each(Field(&Frame::function, testing::AnyOf("", "exponent"))));
  EXPECT_THAT(code.frames, Contains(Field(&Frame::function, "exponent")));
}

INSTANTIATE_TEST_SUITE_P(Cubins, LinkedBuild,
                         testing::Values("linked.sm_80", "linked.sm_90", "linked.sm_120",
                                         "linked_debug.sm_90"),
                         test_name);

TEST(Symbolize, AppendsInOrderAndSharesFiles) {
  const std::string older = read_file(cubin_path("lineinfo.sm_80"));
  const std::string newer = read_file(cubin_path("lineinfo.sm_120"));
  Code code = symbolize_image(older, {"divide"}, Sources::kRead);
  const std::vector<CubinRequest> more = {{newer, {"two_sites", "divide"}}, {older, {"calls"}}};
  symbolize(more, Sources::kRead, code);
  assign_short_names(code);

  const auto named = [](const char* name) { return Field(&Function::short_name, name); };
  ASSERT_THAT(code.functions, ElementsAre(named("divide#1"), named("two_sites"), named("divide#2"),
                                          named("calls")));
  EXPECT_EQ(code.functions[0].cubin_hash, code.functions[3].cubin_hash);
  EXPECT_NE(code.functions[0].cubin_hash, code.functions[2].cubin_hash);
  EXPECT_THAT(stacks_of(code, code.functions[3]), Contains(wave_at("calling site")));
  ASSERT_EQ(code.files.size(), 2);
  for (const SourceFile& file : code.files) {
    EXPECT_EQ(file.state, SourceState::kStored);
    EXPECT_EQ(file.text, read_file(file.path));
  }
}

TEST(Symbolize, ReadsNoSourceUnlessAsked) {
  const Code code = symbolize_fixture("lineinfo.sm_90", {"two_sites"});
  EXPECT_THAT(code.files, testing::SizeIs(2));
  EXPECT_THAT(code.files, Each(Field(&SourceFile::text, IsEmpty())));
}

TEST(Listing, LabelsOfTheSameSectionBecomeOffsets) {
  const Listing listing = parse_listing(
      "\t.section\t.text.k,\"ax\",@progbits\nk:\n"
      "   /*0000*/   @!P0   BRA `(.L_x_10) ;\n.L_x_1:\n"
      "   /*0010*/   BRX R2 -0x20  (*\"BRANCH_TARGETS .L_x_1,.L_x_10\"*);\n.L_x_10:\n"
      "   /*0020*/   CALL.ABS.NOINC `(elsewhere) ;\n");
  EXPECT_THAT(listing.at("k"),
              ElementsAre("@!P0 BRA 0x20", "BRX R2 -0x20 (*\"BRANCH_TARGETS 0x10,0x20\"*)",
                          "CALL.ABS.NOINC `(elsewhere)"));
}

TEST(LibraryHeaders, AreToldFromUsersFiles) {
  for (const char* path : {
           "/usr/local/cuda-13.0/targets/x86_64-linux/include/mma.h",
           "/usr/local/cuda/include/curand_kernel.h",
           "/opt/nvidia/hpc_sdk/Linux_x86_64/25.9/cuda/13.0/include/cuda_fp16.h",
           "/venv/lib/python3.12/site-packages/nvidia/cu13/include/cuda_bf16.h",
           "/apps/toolkit/include/sm_30_intrinsics.hpp",
           "/app/third_party/cccl/cub/cub/block/block_scan.cuh",
           "/app/third_party/cccl/thrust/thrust/functional.h",
           "/app/third_party/cccl/libcudacxx/include/cuda/std/__algorithm/max.h",
           "/app/kokkos/core/src/Cuda/Kokkos_Cuda_Parallel_Range.hpp",
           "/opt/gcc/include/c++/12/bits/stl_algobase.h",
       }) {
    EXPECT_TRUE(is_library_header(path)) << path;
  }
  for (const char* path :
       {"/app/cuda/kernel.cu", "/app/cuda/include/math.cuh", "/app/include/cuda/reduce.cuh",
        "/app/thrust/nozzle.cu", "/app/cub/main.cu", "/app/kokkos/solver.cpp"}) {
    EXPECT_FALSE(is_library_header(path)) << path;
  }
}

}  // namespace
}  // namespace pcsample
