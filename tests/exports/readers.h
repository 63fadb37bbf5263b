// The outside programs that read each format, and what they make of a file.
#pragma once

#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "tests/support/sandbox.h"

namespace pcsample::test {

// Samples, including those of inlined code.
struct Reading {
  double total = 0;
  std::map<std::string, double> functions;  // by letters_of() the name
  std::map<std::string, double> lines;      // by "scale.cu:12"
};

// What is left of a name under every reader's own escaping.
std::string letters_of(const std::string& name);

struct Reader {
  std::string format;
  std::string program;
  std::string package;
  // Exports with `report`, a pcsample command line that names the format, and reads the result.
  // Throws if either program fails or complains.
  Reading (*read)(const Sandbox& box, const Command& report);
};

inline void PrintTo(const Reader& reader, std::ostream* out) { *out << reader.format; }

const std::vector<Reader>& all_readers();

}  // namespace pcsample::test
