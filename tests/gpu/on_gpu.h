// A test that records one of our programs on a real GPU.
#pragma once

#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/sandbox.h"

namespace pcsample::test {

class OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists("/dev/nvidiactl")) GTEST_SKIP() << "no NVIDIA GPU";
  }

  virtual std::string period() const = 0;

  void record(const Command& options, const std::string& program, const Command& arguments) {
    outcome = box.pcsample(Command{"--period", period()} + options +
                           Command{built("kernels/bin/" + program)} + arguments);
    if (outcome.status != 0) throw std::runtime_error(outcome.err);
    profile = box.profile();
  }
  void workload(const Command& arguments, const Command& options = {}) {
    record(options, "workloads", arguments);
  }
  bool complete() const { return assess(profile).complete; }
  // A launcher such as mpirun may start CUDA too.
  auto ranks() const {
    return std::ranges::count_if(profile.processes,
                                 [](const Process& each) { return each.rank.has_value(); });
  }
  // What the kernel's samples come to, summed over SMs.
  double cycles_of(const std::string& kernel) const {
    return std::ldexp(samples_of(profile, kernel),
                      static_cast<int>(profile.contexts.at(0).setup.period));
  }

  Sandbox box;
  Outcome outcome;
  Profile profile;
};

// Instantiated in gpu_test.cpp.
class EitherWay : public OnGpu, public testing::WithParamInterface<const char*> {
  std::string period() const override { return GetParam(); }
};

class GpuByDefault : public OnGpu {
  std::string period() const override { return "auto"; }
};

class GpuAtPeriod10 : public OnGpu {
  std::string period() const override { return "10"; }
};

}  // namespace pcsample::test
