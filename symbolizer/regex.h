// Regular expressions that are searched for in one pass, so in time linear in the text.
#pragma once

#include <memory>
#include <string_view>

struct pcre2_real_code_8;

namespace pcsample {

class Regex {
 public:
  // Throws Error for bad syntax, and for what one pass cannot do.
  explicit Regex(std::string_view expression);

  // Safe to call from several threads.
  bool found_in(std::string_view text) const;

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace pcsample
