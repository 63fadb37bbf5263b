// Cubins from NVRTC, Triton and Numba.
#include <gmock/gmock.h>

#include <set>

#include "symbolizer/allowlist.h"
#include "symbolizer/naming.h"
#include "tests/symbolizer/cubins.h"
#include "tests/symbolizer/nvrtc.h"

namespace pcsample {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::IsSupersetOf;

class Nvrtc : public Build {};

TEST_P(Nvrtc, AProgramWithNoFileHasItsStacks) {
  const std::string text =
      "__device__ __forceinline__ float square(float x) { return x * x; }\n"
      "__device__ __forceinline__ float cube(float x) { return square(x) * x; }\n"
      "__global__ void k(float* x) { *x = cube(*x); }\n";
  const std::string architecture = "-arch=" + GetParam();
  for (const char* lines : {"-lineinfo", "-G"}) {
    const std::string image =
        compile_with_nvrtc("absent/../<string>", text, {architecture.c_str(), lines});
    const Code code = symbolize_image(image, {"_Z1kPf"}, SourceText::kRead);
    EXPECT_THAT(stacks_of(code, code.functions[0]),
                Contains(Stack{"<string>:1", "<string>:2", "<string>:3"}));
    EXPECT_THAT(code.frames, Contains(Field(&Frame::function, "square")));
    ASSERT_THAT(code.files, ElementsAre(Field(&SourceFile::state, SourceState::kMissing)));
    EXPECT_EQ(code.files[0].path, std::filesystem::current_path() / "<string>");
  }
}

TEST_P(Nvrtc, CalleesOfOneNameAreToldApartInEachKernel) {
  const std::string text = R"(
    #define INLINED __device__ __forceinline__
    struct Reader { static INLINED float next(float* x) { return x[1] * x[2]; } };
    struct Writer { static INLINED void next(float* x, float y) { x[3] += y; } };
    struct Walker { static __device__ __noinline__ void next(float* x) { x[4] -= x[5]; } };
    extern "C" __global__ void all(float* x) { Writer::next(x, Reader::next(x)); Walker::next(x); }
    extern "C" __global__ void one(float* x) { *x = Reader::next(x); })";
  const std::string architecture = "-arch=" + GetParam();
  const auto names_in = [&](const char* lines, const char* kernel) {
    const std::string image = compile_with_nvrtc("k.cu", text, {architecture.c_str(), lines});
    const Code code = symbolize_image(image, {"all", "one"});
    std::set<std::string> names;
    for (const Instruction& instruction :
         std::ranges::find(code.functions, kernel, &Function::mangled_name)->instructions) {
      names.insert(instruction.routine);
      if (instruction.frame != kNone) names.insert(code.frames[instruction.frame].function);
    }
    return names;
  };
  EXPECT_THAT(names_in("-lineinfo", "all"),
              ElementsAre("", "Reader::next", "Walker::next", "Writer::next"));
  EXPECT_THAT(names_in("-G", "all"), IsSupersetOf({"Reader::next", "Writer::next"}));
  for (const char* lines : {"-lineinfo", "-G"}) {
    EXPECT_THAT(names_in(lines, "one"), ElementsAre("", "next"));
  }
}

class Python : public Build {};

TEST_P(Python, NumbaHelpersHaveTheirStacksAndNames) {
  Code code = symbolize_fixture("numba." + GetParam());
  assign_short_names(code);
  const Function& kernel = code.functions.at(0);
  EXPECT_THAT(stacks_of(code, kernel),
              IsSupersetOf({Stack{mark("numba square"), mark("numba cube"), mark("numba site")},
                            Stack{mark("numba sum")}}));
  for (const char* helper : {"square", "cube"}) {
    EXPECT_THAT(code.frames, Contains(Field(&Frame::function, helper)));
  }
  EXPECT_EQ(kernel.short_name, "kernel");
  for (const std::string entry : {"kernel", "__main__::kernel"}) {
    EXPECT_TRUE(Allowlist({&entry, 1}, {}).selects(kernel.mangled_name)) << entry;
  }
}

// This Triton's cubins do not say where a helper was inlined.
TEST_P(Python, TritonHelpersHaveTheirOwnLines) {
  const Code code = symbolize_fixture("triton." + GetParam());
  EXPECT_THAT(stacks_of(code, code.functions.at(0)),
              IsSupersetOf({Stack{mark("triton load")}, Stack{mark("triton square")},
                            Stack{mark("triton cube")}}));
}

const auto kArchitectures = testing::Values("sm_75", "sm_90", "sm_120");
INSTANTIATE_TEST_SUITE_P(Cubins, Nvrtc, kArchitectures, test_name);
INSTANTIATE_TEST_SUITE_P(Cubins, Python, kArchitectures, test_name);

}  // namespace
}  // namespace pcsample
