// A test that runs the real launcher and sampler on the simulated GPU.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/sandbox.h"

namespace pcsample::test {

class FakeRun : public testing::Test {
 protected:
  // Samples that a millisecond of the full GPU makes.
  static constexpr double per_ms(int period) { return 132 * 1.98e6 / (1 << period); }

  // nvdisasm is slow to start, and beside the point.
  Command command(const Command& options, const Command& steps) const {
    return Command{"env", "PCSAMPLE_NVDISASM=false", "FAKE_CUPTI_FAIL=" + failure} +
           Command{built("bin/pcsample")} + options + Command{built("tests/bin/fake_app")} + steps;
  }

  void record(const Command& options, const Command& steps, int status = 0) {
    outcome = box.run(command(options, steps));
    if (outcome.status != status) {
      throw std::runtime_error("status " + std::to_string(outcome.status) + "\n" + outcome.err);
    }
    profile = box.profile();
  }

  bool complete() const { return assess(profile).complete; }
  std::string query(const std::string& sql) const {
    const Outcome answer = box.run({"sqlite3", "pcsample.db", sql});
    return answer.out + answer.err;
  }

  Sandbox box;
  std::string failure;  // for the simulated CUPTI
  Outcome outcome;
  Profile profile;
};

}  // namespace pcsample::test
