// Talking to the user.
#pragma once

#include <string_view>

#include "base/shell.h"
#include "report/report.h"

namespace pcsample {

Terminal terminal_of(int fd);

// One line on stderr, in pcsample's name.
void say(std::string_view message);

}  // namespace pcsample
