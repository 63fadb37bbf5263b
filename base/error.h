// The one exception type. Its message is shown to the user as it is.
#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace pcsample {

// One line that says what failed, on what, and what to do about it.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// `what`, followed by the system's words for the errno value `code`.
inline Error system_error(const std::string& what, int code) {
  return Error(what + ": " + std::generic_category().message(code));
}

}  // namespace pcsample
