#include "symbolizer/sources.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <optional>

#include "base/error.h"
#include "base/files.h"
#include "symbolizer/regex.h"

namespace pcsample {
namespace {

namespace fs = std::filesystem;

// Each line needs more than a folder's name to match, because users call theirs `cuda` too.
constexpr std::string_view kLibraryHeaders =
    // Where toolkits and C++ libraries are installed.
    R"(^/usr/include/|/include/(c\+\+|cccl)/|/targets/\w+-linux/include/)"
    R"(|^/(usr/local|usr/lib|opt)/cuda(-[\d.]+)?/include/|/cuda/\d+\.[\d.]+/include/)"
    R"(|-packages/nvidia/\w+/include/|/lib/clang/[\d.]+/include/)"
    // The toolkit's own headers, wherever they are.
    R"(|/(sm_\d+_\w+|device_\w*functions|cuda_(fp|bf)\d+|vector_functions|crt/\w+)\.hpp$)"
    R"(|/include/(cooperative_groups[/.]|curand_\w+\.h$|cuda_(awbarrier|pipeline)\w*\.h$))"
    // Libraries that projects often carry a copy of.
    R"(|/cub/((agent|block|detail|device|grid|iterator|thread|warp)/|util_\w+\.cuh$))"
    R"(|/thrust/(detail|iterator|random|system)/|/(include|thrust)/thrust/|/cuda/(std/|__))"
    R"(|/Kokkos_\w+\.hpp$|/desul/atomics/|/__p\d+_bits/)"
    // The Python libraries that Triton and Numba compile into a kernel.
    R"(|(-packages|/python)/triton/(language|experimental/gluon)/|-packages/numba/)"
    R"(|/numba_cuda/numba/|/torch/_inductor/runtime/triton_helpers\.py$)";

bool fits(uint64_t recorded, uint64_t actual) { return recorded == 0 || recorded == actual; }

// What is at `path` now. Unlike in a profile, a changed file has its text. `if_touched` is the
// state of a file that has the compiled size but another time.
SourceFile inspect(const fs::path& path, const CompiledFile& compiled, SourceState if_touched) {
  struct stat status {};
  const auto is_regular = [&] {
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  };
  if (!is_regular()) return {.state = SourceState::kMissing};
  if (static_cast<uint64_t>(status.st_size) > kMaxSourceBytes) {
    return {.state = SourceState::kTooLarge};
  }
  SourceFile file{.state = SourceState::kStored};
  try {
    // Files under /proc claim to be empty, and reading some of them never ends.
    if (status.st_size > 0) file.text = read_file(path);
  } catch (const Error&) {
    return {.state = SourceState::kMissing};
  }
  // The time is taken again, so that an edit during the read shows.
  if (!is_regular() || !fits(compiled.size, file.text.size())) {
    file.state = SourceState::kChanged;
  } else if (!fits(compiled.modified_s, status.st_mtime)) {
    file.state = if_touched;
  } else if (compiled.modified_s == 0) {
    file.state = SourceState::kUnverified;
  }
  return file;
}

// Of equals, the one found first stays.
void keep_better(SourceFile& best, SourceFile found) {
  constexpr std::array kBestFirst = {SourceState::kStored, SourceState::kUnverified,
                                     SourceState::kTooLarge, SourceState::kChanged};
  if (std::ranges::find(kBestFirst, found.state) < std::ranges::find(kBestFirst, best.state)) {
    best = std::move(found);
  }
}

// What follows `folder` in `path`, if that is inside it. Both are in normal form.
std::optional<std::string_view> below(std::string_view folder, std::string_view path) {
  if (folder.ends_with('/')) folder.remove_suffix(1);
  if (!path.starts_with(folder) || !path.substr(folder.size()).starts_with('/')) return {};
  return path.substr(folder.size() + 1);
}

SourceFile inspect_in(const SourceFolder& folder, std::string_view tail,
                      const CompiledFile& compiled) {
  std::error_code absent;
  const fs::path real = fs::canonical(fs::path(folder.path) / tail, absent);
  if (absent || !below(folder.path, real.native())) return {.state = SourceState::kMissing};
  return inspect(real, compiled, SourceState::kUnverified);
}

}  // namespace

std::string profile_path(const CompiledFile& compiled) {
  return fs::path(compiled.path).lexically_normal();
}

SourceFile find_source(const CompiledFile& compiled, std::span<const SourceFolder> folders) {
  const std::string path = profile_path(compiled);
  SourceFile best{.state = SourceState::kMissing};
  for (const SourceFolder& folder : folders) {
    if (folder.replaces.empty()) continue;
    if (const auto tail = below(folder.replaces, path)) {
      keep_better(best, inspect_in(folder, *tail, compiled));
    }
  }
  // No compiler can have opened a longer one.
  std::string_view tail = path.size() < PATH_MAX ? std::string_view(path) : "";
  while (!tail.empty() && best.state != SourceState::kStored) {
    if (tail.starts_with('/')) tail.remove_prefix(1);
    for (const SourceFolder& folder : folders) {
      if (folder.replaces.empty()) keep_better(best, inspect_in(folder, tail, compiled));
    }
    tail.remove_prefix(std::min(tail.find('/'), tail.size()));
  }
  best.path = path;
  if (!has_text(best.state)) best.text.clear();
  return best;
}

Index add_source(const CompiledFile& compiled, SourceText sources, std::vector<SourceFile>& files,
                 std::span<const SourceFolder> folders) {
  SourceFile now{.state = SourceState::kWithheld};
  if (sources == SourceText::kRead) {
    now = inspect(compiled.path, compiled, SourceState::kChanged);
    if (now.state != SourceState::kStored) keep_better(now, find_source(compiled, folders));
  }
  now.path = profile_path(compiled);

  const auto serves = [&](const SourceFile& known) {
    if (known.path != now.path) return false;
    if (sources == SourceText::kSkip) return true;
    if (!has_text(known.state)) return known.state == now.state;
    if (has_text(now.state)) return known.state == now.state && known.text == now.text;
    // A copy taken before the file was edited or deleted is still the compiled text.
    return known.text != now.text && fits(compiled.size, known.text.size());
  };
  const auto found = std::ranges::find_if(files, serves);
  if (found != files.end()) return found - files.begin();
  if (!has_text(now.state)) now.text.clear();
  files.push_back(std::move(now));
  return files.size() - 1;
}

bool is_library_header(std::string_view path) {
  static const Regex library(kLibraryHeaders);
  return library.found_in(path);
}

}  // namespace pcsample
