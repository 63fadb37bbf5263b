// This machine's name.
#pragma once

#include <sys/utsname.h>

#include <string>

namespace pcsample {

inline std::string host_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

}  // namespace pcsample
