// What marks a SQLite file as a profile, and the statements that create one.
#pragma once

#include <cstdint>

namespace pcsample {

inline constexpr int32_t kApplicationId = 0x50435350;  // "PCSP"

// Raise it with any change to schema.sql, and keep a recorded profile of each released version in
// tests/fixtures: the reader must open them all.
inline constexpr int32_t kFormatVersion = 2;

extern const char* const kSchemaSql;

}  // namespace pcsample
