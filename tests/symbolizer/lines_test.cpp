// Lines, stacks and SASS of sound cubins, against planted lines.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "symbolizer/listing.h"
#include "symbolizer/naming.h"
#include "symbolizer/separate_code.h"
#include "symbolizer/sources.h"
#include "tests/symbolizer/cubins.h"

namespace pcsample {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;

TEST(SeparateCode, ComesFromRdcAndDebugBuildsAlone) {
  const auto image = [](const char* name) { return read_file(cubin_path(name)); };
  for (const char* name : {"linked.sm_80", "linked.sm_120", "debug.sm_80", "debug.sm_120"}) {
    EXPECT_TRUE(has_separate_functions(image(name))) << name;
    EXPECT_FALSE(has_separate_functions(image(name).substr(0, 1000))) << name;
  }
  for (const char* name : {"lineinfo.sm_75", "lineinfo.sm_120", "library.sm_90", "triton.sm_90"}) {
    EXPECT_FALSE(has_separate_functions(image(name))) << name;
  }
}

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

TEST_P(PlantedBuild, AFunctionAloneHasTheSassThatItHasAmongAll) {
  const Code all = symbolize_fixture(GetParam());
  const Code some = symbolize_fixture(GetParam(), {"calls", "divide"});
  for (const Function& alone : some.functions) {
    const auto among =
        std::ranges::find(all.functions, alone.mangled_name, &Function::mangled_name);
    ASSERT_EQ(alone.sass_problem, "");
    EXPECT_TRUE(std::ranges::equal(alone.instructions, among->instructions, {}, &Instruction::sass,
                                   &Instruction::sass));
  }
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
  Code code = symbolize_image(older, {"divide"}, SourceText::kRead);
  const std::vector<CubinRequest> more = {{newer, {"two_sites", "divide"}}, {older, {"calls"}}};
  symbolize(more, SourceText::kRead, code);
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

TEST(Listing, AddressesInRawCodeBecomeOffsetsInTheirOwnFunction) {
  const char* text =
      "\t.headerflags\t@\"EF_CUDA_SM90\"\n"
      "  /*5ab1e00000000*/   BRA 0x5ab1e00000010 ;\n"
      "  /*5ab1e00000010*/   MOV  R0, 0x20 ;\n"
      "  /*5ab1e00000020*/   @P0 BRA 0x5ab1e00000020;\n"
      "  /*5ab1e00000040*/   EXIT ;\n";
  EXPECT_THAT(
      parse_raw_listing(text, std::vector<size_t>{2, 1, 2}),
      ElementsAre(ElementsAre("BRA 0x10", "MOV R0, 0x20"), ElementsAre("@P0 BRA 0x0"), IsEmpty()));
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
           "/venv/lib/python3.12/site-packages/triton/language/standard.py",
           "/src/triton/python/triton/language/random.py",
           "/venv/lib/python3.12/site-packages/numba/cpython/builtins.py",
           "/src/numba-cuda/numba_cuda/numba/cuda/random.py",
           "/venv/lib/python3.12/site-packages/torch/_inductor/runtime/triton_helpers.py",
       }) {
    EXPECT_TRUE(is_library_header(path)) << path;
  }
  for (const char* path :
       {"/app/cuda/kernel.cu", "/app/cuda/include/math.cuh", "/app/include/cuda/reduce.cuh",
        "/app/thrust/nozzle.cu", "/app/cub/main.cu", "/app/kokkos/solver.cpp",
        "/app/triton/attention.py", "/app/numba/kernels.py"}) {
    EXPECT_FALSE(is_library_header(path)) << path;
  }
}

}  // namespace
}  // namespace pcsample
