// FAKE_CUPTI_FAIL="FUNCTION ERROR N" fails that function from its Nth call on. With the error 0,
// cuptiPCSamplingGetNumStallReasons and cuptiGetVersion answer zero, and cuptiActivityFlushAll
// delivers nothing.
#pragma once

#include <cupti_result.h>

#include <atomic>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <string>

namespace fake {

inline std::optional<CUptiResult> failure_of(const std::string& function) {
  static std::atomic<int> calls = 0;
  const char* setting = std::getenv("FAKE_CUPTI_FAIL");
  std::string name;
  int error = 0;
  int first = 1;
  std::istringstream(setting != nullptr ? setting : "") >> name >> error >> first;
  if (name != function || ++calls < first) return std::nullopt;
  return static_cast<CUptiResult>(error);
}

}  // namespace fake
