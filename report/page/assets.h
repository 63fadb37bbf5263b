// The page's script and styles. web/bundle.js writes their definitions at build time.
#pragma once

#include <string_view>

namespace pcsample {

extern const std::string_view kPageScript;
extern const std::string_view kPageScriptSha256;  // in base64, for the content security policy
extern const std::string_view kPageStyle;

}  // namespace pcsample
