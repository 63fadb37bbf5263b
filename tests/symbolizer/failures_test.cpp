// What the symbolizer does when a cubin or nvdisasm is not as it should be.
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <random>

#include "symbolizer/bytes.h"
#include "symbolizer/cubin.h"
#include "symbolizer/elf.h"
#include "symbolizer/nvdisasm.h"
#include "symbolizer/stacks.h"
#include "symbolizer/subprocess.h"
#include "tests/symbolizer/cubins.h"
#include "tests/symbolizer/fails_with.h"

namespace pcsample {
namespace {

namespace fs = std::filesystem;
using testing::Each;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

fs::path write_script(const fs::path& path, const std::string& body) {
  fs::create_directories(path.parent_path());
  write_file(path, "#!/bin/sh\n" + body + "\n");
  fs::permissions(path, fs::perms::owner_all);
  return path;
}

class BadNvdisasm : public testing::Test {
 protected:
  // Checks that only the SASS is lost, and returns the reason given.
  static std::string problem_with(const fs::path& tool) {
    const Code sound = symbolize_fixture("lineinfo.sm_90", {"calls"});
    const ScopedVariable chosen("PCSAMPLE_NVDISASM", tool);
    const ScopedVariable timeout("PCSAMPLE_NVDISASM_TIMEOUT",
                                 tool.stem() == "slow" ? "0.2" : "300");
    const Code code = symbolize_fixture("lineinfo.sm_90", {"calls"});
    EXPECT_EQ(stacks_of(code, code.functions[0]), stacks_of(sound, sound.functions[0]));
    EXPECT_THAT(code.functions[0].instructions, Each(Field(&Instruction::sass, IsEmpty())));
    return code.functions[0].sass_problem;
  }

  std::string problem_with_script(const std::string& body, const char* name = "nv disasm") {
    return problem_with(write_script(folder_.path() / name, body));
  }

  TempDir folder_;
};

TEST_F(BadNvdisasm, Absent) {
  EXPECT_THAT(problem_with(folder_.path() / "none"), HasSubstr("nvdisasm was not found"));
}

TEST_F(BadNvdisasm, Failing) {
  EXPECT_THAT(problem_with_script("echo 'fatal: too new' >&2; exit 3"),
              HasSubstr("exited with status 3: fatal: too new"));
  EXPECT_THAT(problem_with_script("kill -KILL $$"), HasSubstr("killed by signal 9"));
}

TEST_F(BadNvdisasm, Hanging) {
  EXPECT_THAT(problem_with_script("sleep 1000", "slow"), HasSubstr("did not finish in 0.2 s"));
  EXPECT_THAT(problem_with_script("exec >&- 2>&-; sleep 1000", "slow"),
              HasSubstr("did not finish"));
}

TEST_F(BadNvdisasm, Nonsense) {
  EXPECT_THAT(problem_with_script("cat \"$4\""), HasSubstr("not understood"));
  EXPECT_THAT(problem_with_script(find_nvdisasm().string() + " \"$@\" | grep -v '0020./'"),
              HasSubstr("not understood"));
  EXPECT_THAT(problem_with_script("yes"), HasSubstr("printed more than"));
}

TEST(Nvdisasm, IsLookedForInOrder) {
  const TempDir folder;
  const fs::path bin = folder.path() / "venv/bin";
  write_script(bin / "python3", "");
  const fs::path triton =
      write_script(bin / "../lib/python3.12/site-packages/triton/backends/nvidia/bin/nvdisasm", "");
  const fs::path toolkit = write_script(folder.path() / "toolkit/bin/nvdisasm", "");
  const ScopedVariable chosen("PCSAMPLE_NVDISASM", "");
  const ScopedVariable home("CUDA_HOME", folder.path() / "toolkit");
  const ScopedVariable path("PATH", ".:" + bin.string());

  EXPECT_EQ(find_nvdisasm(), toolkit);
  const std::vector<fs::path> candidates = nvdisasm_candidates();
  EXPECT_THAT(candidates, testing::IsSupersetOf({bin / "nvdisasm", triton}));
  EXPECT_THAT(candidates, Not(testing::Contains("./nvdisasm")));
}

TEST(Tool, LeadsItsOwnProcessGroup) {
  EXPECT_EQ(
      run_tool({"/bin/sh", "-c", "read -r pid _ _ _ group _ </proc/$$/stat; echo $((pid - group))"},
               {std::chrono::minutes(5), 100}),
      "0\n");
}

TEST(Forked, WhateverGoesWrongInItIsOnlyAnError) {
  const auto running = [](const std::function<std::string()>& work, double limit_s = 300) {
    return [=] {
      return run_forked("it", work, {std::chrono::duration<double>(limit_s), 100}, 64 << 20);
    };
  };
  EXPECT_EQ(running([] { return "result"; })(), "result");
  EXPECT_THAT(running([]() -> std::string { throw Error("the cause"); }), fails_with("the cause"));
  EXPECT_THAT(running([] { return std::to_string(raise(SIGSEGV)); }), fails_with("signal 11"));
  EXPECT_THAT(running([] { return std::to_string(pause()); }, 0.2), fails_with("did not finish"));
  EXPECT_THAT(running([] { return std::string(1 << 30, ' '); }), fails_with("bad_alloc"));
}

TEST(MissingLines, TheFlagToAddIsNamed) {
  const Function function = symbolize_fixture("plain.sm_90", {"divide"}).functions[0];
  EXPECT_THAT(function.line_problem, HasSubstr("-lineinfo"));
  EXPECT_THAT(function.instructions, Each(Field(&Instruction::frame, kNone)));
  EXPECT_THAT(function.instructions, testing::Contains(Field(&Instruction::sass, "EXIT")));
}

TEST(MissingLines, AHelperInALinkedCubinIsNotBlamedOnTheFlags) {
  const Code code = symbolize_fixture("linked.sm_90", {"__cuda_sm3x_div_rn_noftz_f32_slowpath"});
  EXPECT_THAT(code.functions[0].line_problem, HasSubstr("the compiler generated"));
}

TEST(MissingLines, AnUnknownNameCostsOnlyItself) {
  const Code code = symbolize_fixture("lineinfo.sm_90", {"unknown", "divide"});
  EXPECT_THAT(code.functions[0].line_problem, HasSubstr("no code of this name"));
  EXPECT_EQ(code.functions[1].line_problem + code.functions[1].sass_problem, "");
}

TEST(DamagedCubin, ForeignBytesAreRefusedOrReported) {
  for (const std::string& image : {std::string(), std::string("text"), read_file("/bin/sh")}) {
    EXPECT_THAT([&] { symbolize_image(image); }, fails_with("not a cubin"));
    EXPECT_THAT(symbolize_image(image, {"k"}).functions[0].sass_problem, HasSubstr("not a cubin"));
  }
}

TEST(DamagedCubin, ATruncatedOneIsRefused) {
  const std::string image = read_file(cubin_path("lineinfo.sm_90"));
  EXPECT_THAT([&] { symbolize_image(image.substr(0, image.size() / 2)); }, fails_with("damaged"));
}

TEST(DamagedCubin, SectionsCannotClaimMoreCodeThanThereIs) {
  std::string image = read_file(cubin_path("lineinfo.sm_90"));
  const ElfFile elf(image);
  for (const CodeSection& section : read_cubin(image).code) {
    const uint64_t entry = elf.header().e_shoff + section.index * sizeof(Elf64_Shdr);
    put_fixed(image, entry + offsetof(Elf64_Shdr, sh_offset), 8, 0);
    put_fixed(image, entry + offsetof(Elf64_Shdr, sh_size), 8, image.size());
  }
  EXPECT_THAT([&] { symbolize_image(image); }, fails_with("overlap"));
}

TEST(DamagedCubin, ABadLineTableLeavesTheSass) {
  std::string image = read_file(cubin_path("lineinfo.sm_90"));
  const std::string header = read_cubin(image).debug.at(".debug_line").substr(0, 32);
  image.replace(image.find(header), 4, "\xff\xff\xff\x7f");
  const Function function = symbolize_image(image, {"divide"}).functions[0];
  EXPECT_TRUE(std::ranges::any_of(function.instructions, is_slow_path));
  EXPECT_THAT(function.line_problem, HasSubstr("damaged"));
  EXPECT_EQ(function.sass_problem, "");
}

constexpr std::array kMutatedCubins = {"lineinfo.sm_90", "linked.sm_80", "debug.sm_120"};

// --gtest_shuffle with --gtest_repeat tries other seeds.
std::mt19937 seeded() {
  return std::mt19937(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed()
                                              : 1);
}

void mutate(std::string& bytes, std::mt19937& random) {
  for (size_t left = bytes.empty() ? 0 : 1 + random() % 8; left > 0; --left) {
    const size_t position = random() % bytes.size();
    bytes[position] = static_cast<char>(random());
  }
}

void expect_sound_frames(const std::vector<Frame>& frames, size_t file_count) {
  for (Index i = 0; i < frames.size(); ++i) {
    ASSERT_LT(frames[i].file, file_count);
    ASSERT_TRUE(frames[i].caller == kNone || frames[i].caller < i);
  }
}

TEST(DamagedCubin, MutationsAnywhereLeaveSoundIndexes) {
  const ScopedVariable no_sass("PCSAMPLE_NVDISASM", "/");
  std::mt19937 random = seeded();
  for (const char* name : kMutatedCubins) {
    const std::string original = read_file(cubin_path(name));
    for (int round = 0; round < 400; ++round) {
      std::string image = original;
      for (int i = 0; i <= round % 8; ++i) mutate(image, random);
      const Code code = symbolize_image(image, {"calls", "divide"});
      expect_sound_frames(code.frames, code.files.size());
      for (const Function& function : code.functions) {
        const std::vector<Stack> stacks = stacks_of(code, function);
        ASSERT_EQ(std::ranges::all_of(stacks, &Stack::empty), !function.line_problem.empty());
      }
    }
  }
}

TEST(DamagedCubin, MutatedDebugSectionsAreReadOrRefused) {
  std::mt19937 random = seeded();
  for (const char* name : kMutatedCubins) {
    const Cubin original = read_cubin(read_file(cubin_path(name)));
    size_t refused = 0;
    for (size_t round = 0; round < 1000; ++round) {
      Cubin cubin = original;
      mutate(std::next(cubin.debug.begin(), static_cast<int>(round % 4))->second, random);
      try {
        Stacks stacks(cubin);
        for (const CodeSection& section : cubin.code) stacks.locate(section);
        expect_sound_frames(stacks.frames(), stacks.files().size());
      } catch (const Error&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 0);
  }
}

}  // namespace
}  // namespace pcsample
