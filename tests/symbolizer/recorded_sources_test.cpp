// The code and sources that `pcsample record` keeps of kernels that were compiled at run time.
#include <gmock/gmock.h>
#include <sched.h>

#include <csignal>
#include <thread>

#include "store/packing.h"
#include "tests/support/sandbox.h"
#include "tests/symbolizer/nvrtc.h"

namespace pcsample::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::Field;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// All on line 2, so that the simulated samples are charged to it.
std::string kernel(const std::string& body) {
  return "// caf\xE9\r\nextern \"C\" __global__ void k(float* x) { " + body + " }\r\n";
}

const std::string kSecret = kernel("*x += 2; assert(*x != sizeof(\"secret\"));");

class Recording : public testing::Test {
 protected:
  // Makes src/NAME.cu, an hour ago, and NAME.cubin.
  void compile(const std::string& name, const std::string& text, const char* lines = "-lineinfo") {
    const fs::path source = box.path("src/" + name + ".cu");
    fs::create_directories(source.parent_path());
    write_file(source, text);
    fs::last_write_time(source, fs::last_write_time(source) - std::chrono::hours(1));
    write_file(box.path(name + ".cubin"), compile_with_nvrtc(source, text, {"-arch=sm_90", lines}));
  }

  static Command command(const Command& options, const Command& steps) {
    return Command{built("bin/pcsample")} + options + Command{built("tests/bin/cubin_app")} + steps;
  }

  std::string record(const Command& options = {}) {
    return box.run(command(options, {"k.cubin"})).err;
  }

  // Returns once the launcher has committed the kernel's cubin, which follows reading its source.
  pid_t start_and_await_code(const Command& options, const Command& before = {}) {
    const std::string zstd_magic = pack_cubin(0, "").packed.substr(0, 4);
    const pid_t launcher = box.start(before + command(options, {"k.cubin", "wait"}));
    box.await_output("waiting");
    for (int tries = 0;
         read_file(box.path("pcsample.db.parts/profile")).find(zstd_magic) == std::string::npos;
         ++tries) {
      if (tries == 6000) throw std::runtime_error("the kernel was never symbolized");
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return launcher;
  }

  // From another directory, in which relative folders mean something else.
  void kill_and_finish(pid_t launcher) {
    kill(-launcher, SIGKILL);
    box.wait(launcher);
    fs::create_directory(box.path("elsewhere"));
    const Command report = {"env",           "-C", "elsewhere", built("bin/pcsample"), "report",
                            "../pcsample.db"};
    ASSERT_THAT(box.run(report).err, HasSubstr("from a killed run"));
  }

  SourceFile source() const { return box.profile().code.files.at(0); }

  void expect_no_secret() const {
    const Profile profile = box.profile();
    EXPECT_EQ(profile.code.files.at(0).state, SourceState::kWithheld);
    EXPECT_THAT(read_file(box.path("pcsample.db")), Not(HasSubstr("secret")));
    EXPECT_THAT(unpack_cubin(profile.cubins.at(0)), Not(HasSubstr("secret")));
  }

  Sandbox box;
};

TEST_F(Recording, CubinsThatShareAKernelNameEachHaveTheirOwnSassAndSource) {
  const std::vector<std::pair<std::string, std::string>> kernels = {
      {"*x += 3;", "FADD"}, {"*x *= 3;", "FMUL"}, {"*x = __expf(*x);", "MUFU"}};
  for (const auto& [body, opcode] : kernels) compile(opcode, kernel(body));
  box.run(command({}, {"FADD.cubin", "FMUL.cubin", "unload", "MUFU.cubin"}));

  const Code code = box.profile().code;
  std::vector<std::string> texts;
  for (const Function& function : code.functions) {
    const SourceFile& file =
        code.files.at(code.frames.at(function.instructions.at(1).user_frame).file);
    const std::string opcode = fs::path(file.path).stem();
    EXPECT_THAT(function.instructions, Contains(Field(&Instruction::sass, StartsWith(opcode))));
    texts.push_back(file.text);
  }
  EXPECT_THAT(texts,
              testing::UnorderedElementsAre(kernel(kernels[0].first), kernel(kernels[1].first),
                                            kernel(kernels[2].first)));
}

TEST_F(Recording, ASourceThatIsDeletedAtExitIsKept) {
  compile("k", kSecret);
  const pid_t launcher = start_and_await_code({});
  fs::remove_all(box.path("src"));
  kill(launcher, SIGTERM);
  EXPECT_THAT(box.wait(launcher).err, AllOf(HasSubstr("k.cu:2"), Not(HasSubstr("Source "))));
  EXPECT_EQ(source().text, kSecret);
}

TEST_F(Recording, AProgramWithOneCoreDoesNotShareItWithNvdisasm) {
  compile("k", kSecret);
  const fs::path tool = box.path("nvdisasm");
  write_file(tool, "#!/bin/sh\ntouch disassembled\n");
  fs::permissions(tool, fs::perms::owner_all);
  const pid_t launcher =
      start_and_await_code({}, {"env", "PCSAMPLE_NVDISASM=" + tool.string(), "taskset", "-c",
                                std::to_string(sched_getcpu())});
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  EXPECT_THAT(box.files(), Not(Contains("disassembled")));
  kill(launcher, SIGTERM);
  box.wait(launcher);
  EXPECT_THAT(box.files(), Contains("disassembled"));
}

TEST_F(Recording, NoLinesNoSourceAndAnEditedSourceAreToldApart) {
  const auto says_only = [](const char* words) {
    return AllOf(HasSubstr(words), Not(HasSubstr("extern")));
  };
  compile("k", kSecret, "-w");
  EXPECT_THAT(record(), says_only("add -lineinfo"));
  compile("k", kernel("*x += 2;"));
  write_file(box.path("src/k.cu"), kernel("*x -= 2;"));
  EXPECT_THAT(record(), AllOf(says_only("Source changed"), HasSubstr("k.cu:2")));
  fs::remove_all(box.path("src"));
  EXPECT_THAT(record(), AllOf(says_only("Source not found"), HasSubstr("k.cu:2")));
  EXPECT_THAT(box.profile().code.functions.at(0).instructions,
              Contains(Field(&Instruction::sass, "EXIT")));
}

TEST_F(Recording, AMovedSourceIsFoundAndACopyIsShownAsUnverified) {
  compile("k", kSecret);
  fs::rename(box.path("src"), box.path("moved"));
  for (const Command& options : {Command{"--source-root", ".", "--source-root", "moved"},
                                 Command{"--source-map", box.path("src").string() + "=moved"}}) {
    EXPECT_THAT(record(options), Not(HasSubstr("Source ")));
    EXPECT_EQ(source().text, kSecret);
  }
  write_file(box.path("moved/k.cu"), kSecret);
  EXPECT_THAT(record({"--source-root", "moved"}),
              AllOf(HasSubstr("Source not verified"), HasSubstr("extern")));
}

TEST_F(Recording, AKilledRunIsFinishedWithItsSourceFolders) {
  compile("k", kSecret);
  fs::rename(box.path("src"), box.path("moved"));
  kill_and_finish(start_and_await_code({"--source-root", "moved"}));
  EXPECT_EQ(source().text, kSecret);
}

TEST_F(Recording, NoSourceLeavesLinesAndSaysWhyThereIsNoText) {
  compile("k", kSecret);
  ASSERT_THAT(read_file(box.path("k.cubin")), HasSubstr("secret"));
  record();
  ASSERT_THAT(read_file(box.path("pcsample.html")), HasSubstr("__global__ void k"));
  EXPECT_THAT(record({"--no-source"}), AllOf(HasSubstr("left out by --no-source"),
                                             HasSubstr("k.cu:2"), Not(HasSubstr("extern"))));
  expect_no_secret();
  EXPECT_THAT(read_file(box.path("pcsample.html")), Not(HasSubstr("__global__ void k")));
}

TEST_F(Recording, AReaderWithACheckoutSeesItsTextAndIsWarned) {
  compile("k", kSecret);
  record({"--no-source"});
  fs::create_directory(box.path("checkout"));
  write_file(box.path("checkout/k.cu"), kSecret);
  for (const Command& verb : {Command{"report", "--by", "line"}, Command{"annotate"}}) {
    EXPECT_THAT(box.pcsample(verb).out, Not(HasSubstr("extern")));
    EXPECT_THAT(box.pcsample(verb + Command{"--source-root", "checkout"}).out,
                AllOf(HasSubstr("extern"), HasSubstr("Source not verified")));
  }
}

TEST_F(Recording, NoSourceHoldsForAKilledRun) {
  compile("k", kSecret);
  kill_and_finish(start_and_await_code({"--no-source"}));
  expect_no_secret();
}

}  // namespace
}  // namespace pcsample::test
