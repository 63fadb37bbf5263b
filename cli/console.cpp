#include "cli/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "report/text.h"

namespace pcsample {

Terminal terminal_of(int fd) {
  if (isatty(fd) == 0) return {.width = 0};
  Terminal terminal;
  if (winsize size{}; ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    terminal.width = size.ws_col;
  }
  const char* no_colour = std::getenv("NO_COLOR");
  const char* kind = std::getenv("TERM");
  terminal.colour = (no_colour == nullptr || *no_colour == '\0') &&
                    (kind == nullptr || std::string_view(kind) != "dumb");
  return terminal;
}

void say(std::string_view message) { std::cerr << "pcsample: " + printable(message) + "\n"; }

}  // namespace pcsample
