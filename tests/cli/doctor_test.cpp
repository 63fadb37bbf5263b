// `pcsample doctor`, on the simulated GPU and on made-up hosts.

#include <gmock/gmock.h>

#include "cli/host_checks.h"
#include "tests/support/sandbox.h"

namespace pcsample::test {
namespace {

namespace fs = std::filesystem;
using State = Finding::State;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Doctor : public testing::Test {
 protected:
  Outcome examine(const Command& variables) const {
    return box.run(Command{"env", "LD_LIBRARY_PATH=" + built("tests/fake")} + variables +
                   Command{built("bin/pcsample"), "doctor"});
  }
  void put(const std::string& name, const std::string& text) const {
    fs::create_directories(box.path(name).parent_path());
    write_file(box.path(name), text);
  }

  Sandbox box;
};

TEST_F(Doctor, SamplesEachGpuAndLeavesNoFile) {
  const Outcome outcome = examine({});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("ok: Simulated H100 (sm_90)"), HasSubstr("tests/fake/libcupti.so"),
                    HasSubstr("GPU 0 gave 3021 samples"), HasSubstr("GPU 1 gave 3021 samples"),
                    HasSubstr("Sampling works.")));
  EXPECT_THAT(box.files(), IsEmpty());
}

TEST_F(Doctor, GivesEachFaultWithItsRemedy) {
  const std::pair<const char*, const char*> cases[] = {
      {"CUDA_VISIBLE_DEVICES=", "no GPU is visible"},
      {"FAKE_CUPTI_FAIL=cuptiGetVersion 0", "is older than CUDA 12.8"},
      {"FAKE_CUPTI_FAIL=cuptiPCSamplingStart 35", "NVreg_RestrictProfilingToAdminUsers=0"},
      {"FAKE_CUPTI_FAIL=cuptiPCSamplingGetData 999", "dcgmi profile --pause"},
      {"FAKE_CUPTI_FAIL=cuptiPCSamplingEnable 40", "in the hypervisor"},
      {"FAKE_CUPTI_FAIL=cuptiPCSamplingEnable 43", "MIG instance"}};
  for (const auto& [variable, remedy] : cases) {
    const Outcome outcome = examine({variable});
    EXPECT_EQ(outcome.status, 1) << variable;
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("FAULT"), HasSubstr(remedy), Not(HasSubstr("works"))));
  }
}

TEST_F(Doctor, AMissingDisassemblerIsNoFault) {
  const Outcome outcome = examine({"PCSAMPLE_NVDISASM=/absent"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("note: Reports will lack SASS"));
}

TEST_F(Doctor, SaysWhenThereIsNoDriver) {
  if (fs::exists("/dev/nvidiactl")) GTEST_SKIP() << "this machine has a GPU";
  const Outcome outcome = box.pcsample({"doctor"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, testing::StartsWith("Driver    FAULT"));
}

TEST_F(Doctor, ReadsPermissionFromTheDriverAndTheProcess) {
  const auto access = [&](const std::string& restricted, const std::string& capabilities) {
    put("driver/nvidia/params", "RmMsg: \"\"\nRmProfilingAdminOnly: " + restricted + "\n");
    put("self/status", "CapPrm:\tffffffffff\nCapEff:\t" + capabilities + "\n");
    return check_host(box.path("")).front();
  };
  EXPECT_EQ(access("0", "0").state, State::kSound);
  EXPECT_EQ(access("1", "0000000000200000").state, State::kSound);
  EXPECT_EQ(access("1", "0000004000000000").state, State::kSound);
  // Root in a container.
  EXPECT_THAT(access("1", "00000000a80425fb").text, HasSubstr("limits the GPU's performance"));
}

TEST_F(Doctor, NamesAProcessThatMayHoldTheCounters) {
  put("12/comm", "ncurses-app\n");
  EXPECT_EQ(check_host(box.path("")).back().state, State::kSound);
  put("345/comm", "nv-hostengine\n");
  EXPECT_THAT(check_host(box.path("")).back().text, HasSubstr("nv-hostengine (process 345)"));
}

}  // namespace
}  // namespace pcsample::test
