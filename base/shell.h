// Words as they would be typed in a shell.
#pragma once

#include <span>
#include <string>

namespace pcsample {

std::string shell_quoted(const std::string& word);
std::string shell_quoted(std::span<const std::string> words);

}  // namespace pcsample
