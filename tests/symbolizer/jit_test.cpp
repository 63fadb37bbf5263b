// Cubins from NVRTC, Triton and Numba.
#include <gmock/gmock.h>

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
