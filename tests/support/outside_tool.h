// For tests that need a program which pcsample itself does not.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "tests/support/sandbox.h"

namespace pcsample::test {

// Call it in SetUp(). Without `program` the test is skipped, or fails if CI=true.
inline void require_program(const std::string& program, const std::string& package) {
  if (Sandbox().run({"sh", "-c", "command -v \"$0\"", program}).status == 0) return;
  const char* ci = std::getenv("CI");
  const std::string message = program + " is missing; install Debian's " + package;
  if (ci != nullptr && std::string(ci) == "true") FAIL() << message;
  GTEST_SKIP() << message;
}

}  // namespace pcsample::test
