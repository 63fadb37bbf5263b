// Matches a callable that throws an Error holding given words.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "base/error.h"

namespace pcsample {

inline auto fails_with(const std::string& words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace pcsample
