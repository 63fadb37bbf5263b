// Which kernels the user selected. Shared by the command line and the sampler.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pcsample {

inline constexpr std::string_view kRegexPrefix = "regex:";

// Turns the values of a repeated `--kernels` option into entries: splits at commas outside
// brackets, and reads `@FILE`. Throws Error.
std::vector<std::string> parse_kernel_lists(std::span<const std::string> lists);

// What an allowlist makes of a name. A launch is judged by all of its names together.
struct Verdict {
  bool included = false;
  bool excluded = false;

  bool selected() const { return included && !excluded; }
  Verdict operator|(Verdict other) const {
    return {included || other.included, excluded || other.excluded};
  }
};

class Allowlist {
 public:
  // No `included` entry means every kernel. Throws Error for an entry that is not valid.
  Allowlist(std::span<const std::string> included, std::span<const std::string> excluded);
  Allowlist(Allowlist&&) noexcept;
  Allowlist& operator=(Allowlist&&) noexcept;
  ~Allowlist();

  // These are safe to call from several threads. A label is a name that is not mangled.
  Verdict judge(std::string_view mangled) const;
  bool selects(std::string_view mangled) const { return judge(mangled).selected(); }
  bool empty() const;

 private:
  class Pattern;
  std::vector<Pattern> included_;
  std::vector<Pattern> excluded_;
};

// Short names of up to `limit` of the kernels `mangled`, those most like `entry` first.
std::vector<std::string> nearest_names(std::string_view entry, std::span<const std::string> mangled,
                                       size_t limit);

}  // namespace pcsample
