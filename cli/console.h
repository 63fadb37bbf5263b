// Talking to the user.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "report/report.h"

namespace pcsample {

Terminal terminal_of(int fd);

// One line on stderr, in pcsample's name.
void say(std::string_view message);

// As they would be typed in a shell.
std::string shell_quoted(const std::string& word);
std::string shell_quoted(std::span<const std::string> words);

}  // namespace pcsample
