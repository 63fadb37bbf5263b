// What every page opens with: its security policy, title, styles and masthead.
#pragma once

#include <string_view>

#include "report/page/markup.h"

namespace pcsample {

// Up to and including the masthead, which shows `subject`. The policy lets no script but
// kPageScript run, and nothing be requested.
Html open_document(std::string_view subject);

}  // namespace pcsample
