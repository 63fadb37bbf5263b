// Where a run's files go.
#pragma once

#include <filesystem>
#include <string>

namespace pcsample {

inline constexpr const char* kDefaultProfile = "pcsample.db";

// That, or `pcsample.RANK.db` when pcsample is one of several ranks.
std::filesystem::path default_profile_path();

// Expands %p, %h, %q{VAR}, %i and %%. Throws Error.
std::filesystem::path expand_profile_path(const std::string& pattern);

std::filesystem::path html_path(const std::filesystem::path& profile);
std::filesystem::path parts_path(const std::filesystem::path& profile);

// Throws an Error unless a new file may take the place of whatever is at `path`.
void check_replaceable(const std::filesystem::path& path, bool force);

}  // namespace pcsample
