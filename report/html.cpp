#include "base/error.h"
#include "report/formats.h"

namespace pcsample {

void write_html_report(std::ostream&, const Analysis&) { throw Error("HTML is not built yet"); }

}  // namespace pcsample
