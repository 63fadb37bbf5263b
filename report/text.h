// Makes untrusted bytes safe to show, and fits text and numbers to columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pcsample {

inline constexpr size_t kUnlimited = std::string::npos;

// Valid UTF-8 on one line, of at most `columns` columns, ending in an ellipsis if it was cut. Tabs
// become spaces, and U+FFFD stands for stray bytes and for anything that could control a terminal
// or reorder the text.
std::string printable(std::string_view bytes, size_t columns = kUnlimited);

// The columns that printable text takes in a terminal.
size_t width_of(std::string_view text);

// Printable lines of at most `columns` columns, broken at spaces. Longer words are kept whole,
// since they are often paths or commands to copy.
std::vector<std::string> wrap(std::string_view bytes, size_t columns);

std::string format_count(double count);            // 1,234,568
std::string format_share(double share);            // 12.3%
std::string format_amount(double amount);          // 1.23 G
std::string format_duration(int64_t time_ns);      // 12.3 ms
std::string format_fine_duration(double time_ns);  // the same, or 12.3 us
std::string format_bytes(double bytes);            // 12.3 MB

}  // namespace pcsample
