#include "cli/verbs.h"

namespace pcsample {

int annotate_verb(Words /*words*/) {
  throw UsageError(
      "this version has no verb annotate; to profile a program of that name, put -- before it");
}

}  // namespace pcsample
