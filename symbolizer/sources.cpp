#include "symbolizer/sources.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "symbolizer/regex.h"

namespace pcsample {
namespace {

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
    R"(|/Kokkos_\w+\.hpp$|/desul/atomics/|/__p\d+_bits/)";

bool fits(uint64_t recorded, uint64_t actual) { return recorded == 0 || recorded == actual; }

// What is on disk now. Unlike in a profile, a changed file has its text.
SourceFile inspect(const CompiledFile& compiled) {
  struct stat status {};
  const auto is_regular = [&] {
    return stat(compiled.path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  };
  if (!is_regular()) return {.state = SourceState::kMissing};
  if (static_cast<uint64_t>(status.st_size) > kMaxSourceBytes) {
    return {.state = SourceState::kTooLarge};
  }
  std::string text;
  try {
    // Files under /proc claim to be empty, and reading some of them never ends.
    if (status.st_size > 0) text = read_file(compiled.path);
  } catch (const Error&) {
    return {.state = SourceState::kMissing};
  }
  // The time is taken again, so that an edit during the read shows.
  const bool same = is_regular() && fits(compiled.size, text.size()) &&
                    fits(compiled.modified_s, status.st_mtime);
  return {.state = same ? SourceState::kStored : SourceState::kChanged, .text = std::move(text)};
}

}  // namespace

Index add_source(const CompiledFile& compiled, Sources sources, std::vector<SourceFile>& files) {
  SourceFile now = sources == Sources::kRead ? inspect(compiled) : SourceFile{};
  now.path = std::filesystem::path(compiled.path).lexically_normal();
  const bool stored = now.state == SourceState::kStored;

  const auto serves = [&](const SourceFile& known) {
    if (known.path != now.path) return false;
    if (sources == Sources::kSkip) return true;
    if (known.state != SourceState::kStored) return known.state == now.state;
    if (stored) return known.text == now.text;
    // A copy taken before the file was edited or deleted is still the compiled text.
    return known.text != now.text && fits(compiled.size, known.text.size());
  };
  const auto found = std::ranges::find_if(files, serves);
  if (found != files.end()) return found - files.begin();
  if (!stored) now.text.clear();
  files.push_back(std::move(now));
  return files.size() - 1;
}

bool is_library_header(std::string_view path) {
  static const Regex library(kLibraryHeaders);
  return library.found_in(path);
}

}  // namespace pcsample
