#include "cli/verbs.h"

namespace pcsample {

int diff_verb(Words /*words*/) {
  throw UsageError(
      "this version has no verb diff; to profile a program of that name, put -- before it");
}

}  // namespace pcsample
