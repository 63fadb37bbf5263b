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

class Allowlist {
 public:
  // No `included` entry means every kernel. Throws Error for an entry that is not valid.
  Allowlist(std::span<const std::string> included, std::span<const std::string> excluded);
  Allowlist(Allowlist&&) noexcept;
  Allowlist& operator=(Allowlist&&) noexcept;
  ~Allowlist();

  // Safe to call from several threads.
  bool selects(std::string_view mangled) const;

 private:
  class Pattern;
  std::vector<Pattern> included_;
  std::vector<Pattern> excluded_;
};

// Short names of up to `limit` of the kernels `mangled`, those most like `entry` first.
std::vector<std::string> nearest_names(std::string_view entry, std::span<const std::string> mangled,
                                       size_t limit);

}  // namespace pcsample
