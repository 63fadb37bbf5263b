#include "symbolizer/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "store/code.h"
#include "symbolizer/cubin.h"
#include "symbolizer/text.h"

namespace pcsample {
namespace {

// The lines of one section. A label can be used before it is defined.
class SectionText {
 public:
  SectionText() = default;
  // Raw code has addresses in the place of offsets and labels.
  explicit SectionText(uint64_t address) : address_(address) {}

  size_t size() const { return instructions_.size(); }

  void add(std::string_view line) {
    const uint64_t next_offset = instructions_.size() * kInstructionBytes;
    if (line.ends_with(':')) {
      labels_.emplace(line.substr(0, line.size() - 1), next_offset);
    } else if (line.starts_with("/*")) {
      if (line.ends_with(';')) line = trim(line.substr(0, line.size() - 1));
      uint64_t offset = 0;
      const std::string_view rest(std::from_chars(line.begin() + 2, line.end(), offset, 16).ptr,
                                  line.end());
      const bool printable =
          std::ranges::all_of(rest, [](char c) { return c == '\t' || (c >= ' ' && c <= '~'); });
      if (offset == address_ + next_offset && rest.starts_with("*/") && rest.size() > 2 &&
          printable) {
        instructions_.push_back(trim(rest.substr(2)));
      }
    }
  }

  std::vector<std::string> finish() const {
    std::vector<std::string> sass(instructions_.size());
    std::ranges::transform(instructions_, sass.begin(), [&](auto text) { return tidy(text); });
    return sass;
  }

 private:
  // A label is an operand, "`(NAME)", or stands bare in an expression or a list of branch targets.
  // Appends the offset of the one that `text` starts with, and returns its length; else 0.
  size_t append_label(std::string_view text, std::string& sass) const {
    const bool quoted = text.starts_with("`(");
    if (!quoted && !text.starts_with(".L")) return 0;
    const size_t end = std::min(text.find_first_of(quoted ? ")" : ")@,\" "), text.size());
    const auto label = labels_.find(text.substr(0, end).substr(quoted ? 2 : 0));
    if (label == labels_.end()) return 0;
    sass += fmt::format("{:#x}", label->second);
    return std::min(end + (quoted ? 1 : 0), text.size());
  }

  // The same for an address in this section.
  size_t append_address(std::string_view text, std::string& sass) const {
    if (!text.starts_with("0x")) return 0;
    uint64_t address = 0;
    const char* end = std::from_chars(text.begin() + 2, text.end(), address, 16).ptr;
    if (address < address_ || address > address_ + size() * kInstructionBytes) return 0;
    sass += fmt::format("{:#x}", address - address_);
    return end - text.begin();
  }

  std::string tidy(std::string_view text) const {
    std::string sass;
    sass.reserve(text.size());
    while (!text.empty()) {
      const size_t label_bytes =
          address_ != 0 ? append_address(text, sass) : append_label(text, sass);
      const char c = text[0] == '\t' ? ' ' : text[0];
      if (label_bytes == 0 && (c != ' ' || !sass.ends_with(' '))) sass += c;
      text.remove_prefix(std::max<size_t>(label_bytes, 1));
    }
    return sass;
  }

  uint64_t address_ = 0;
  std::vector<std::string_view> instructions_;
  std::unordered_map<std::string_view, uint64_t> labels_;
};

}  // namespace

Listing parse_listing(std::string_view text) {
  std::unordered_map<std::string_view, SectionText> sections;
  SectionText* section = nullptr;
  for (const std::string_view line : split(text, '\n')) {
    constexpr std::string_view kDirective = ".section";
    if (line.starts_with(kDirective) && line.find_first_of(" \t") == kDirective.size()) {
      const std::string_view name = trim(line.substr(0, line.find(',')).substr(kDirective.size()));
      section =
          name.starts_with(kCodePrefix) ? &sections[name.substr(kCodePrefix.size())] : nullptr;
    } else if (section != nullptr) {
      section->add(line);
    }
  }
  Listing listing;
  for (const auto& [name, lines] : sections) listing.emplace(name, lines.finish());
  return listing;
}

std::vector<std::vector<std::string>> parse_raw_listing(std::string_view text,
                                                        std::span<const size_t> lengths) {
  const std::vector<std::string_view> lines = split(text, '\n');
  auto line = lines.begin();
  uint64_t address = kRawCodeAddress;
  std::vector<std::vector<std::string>> functions;
  for (const size_t length : lengths) {
    SectionText section(address);
    while (section.size() < length && line != lines.end()) section.add(*line++);
    functions.push_back(section.finish());
    address += length * kInstructionBytes;
  }
  return functions;
}

}  // namespace pcsample
