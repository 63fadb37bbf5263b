#include "cli/output_path.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "base/error.h"
#include "base/host.h"
#include "base/rank.h"

namespace pcsample {
namespace {

namespace fs = std::filesystem;

std::string variable_in(std::string_view& rest) {
  const size_t end = rest.find('}');
  if (!rest.starts_with('{') || end == std::string_view::npos) {
    throw Error("%q in the output name needs a variable, as in %q{SLURM_JOB_ID}");
  }
  const std::string name(rest.substr(1, end - 1));
  rest.remove_prefix(end + 1);
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) throw Error("the output name uses " + name + ", which is not set");
  return value;
}

std::string expand(std::string_view rest, int number) {
  std::string name;
  for (size_t mark = 0; (mark = rest.find('%')) != std::string_view::npos;) {
    name += rest.substr(0, mark);
    const std::string_view code = rest.substr(mark, 2);
    rest.remove_prefix(mark + code.size());
    if (code == "%p") {
      name += std::to_string(getpid());
    } else if (code == "%h") {
      name += host_name();
    } else if (code == "%q") {
      name += variable_in(rest);
    } else if (code == "%i") {
      name += std::to_string(number);
    } else if (code == "%%") {
      name += '%';
    } else {
      throw Error(fmt::format("the output name has {}; use %p, %h, %q{{VAR}}, %i or %%", code));
    }
  }
  return name.append(rest);
}

bool taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

}  // namespace

fs::path default_profile_path() {
  const std::optional<Rank> rank = own_rank();
  return rank ? fmt::format("pcsample.{}.db", rank->number) : kDefaultProfile;
}

fs::path expand_profile_path(const std::string& pattern) {
  const bool numbered = expand(pattern, 1) != expand(pattern, 2);
  for (int number = 1;; ++number) {
    fs::path path = expand(pattern, number);
    if (!path.has_filename()) throw Error("the output '" + path.string() + "' needs a file name");
    if (!numbered || !(taken(path) || taken(html_path(path)) || taken(parts_path(path)))) {
      return path;
    }
  }
}

// Other endings stay, or `run.1` and `run.2` would share one page.
fs::path html_path(const fs::path& profile) {
  fs::path path = profile;
  if (path.extension() == ".db" || path.extension() == ".sqlite") path.replace_extension();
  return path += ".html";
}

fs::path parts_path(const fs::path& profile) { return fs::path(profile) += ".parts"; }

void check_replaceable(const fs::path& path, bool force) {
  if (!taken(path)) return;
  std::error_code ignored;
  if (!fs::is_regular_file(fs::symlink_status(path, ignored))) {
    throw Error("cannot write " + path.string() + ": it is not a regular file");
  }
  if (!force) throw Error(path.string() + " exists; add -f to replace it");
}

}  // namespace pcsample
