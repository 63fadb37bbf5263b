// The verbs. Each takes the words after its name and returns the exit status, or throws.
#pragma once

#include <span>
#include <string>

#include "base/error.h"

namespace pcsample {

using Words = std::span<const std::string>;

// The command line is wrong.
class UsageError : public Error {
 public:
  using Error::Error;
};

int record_verb(Words words);
int overhead_verb(Words words);
int report_verb(Words words);
int annotate_verb(Words words);
int diff_verb(Words words);
int merge_verb(Words words);
int doctor_verb(Words words);
int symbolize_verb(Words words);

}  // namespace pcsample
