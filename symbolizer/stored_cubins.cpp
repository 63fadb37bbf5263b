#include "symbolizer/stored_cubins.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/error.h"
#include "store/packing.h"
#include "symbolizer/cubin.h"
#include "symbolizer/lines.h"
#include "symbolizer/sources.h"

namespace pcsample {
namespace {

// A profile can name one large file any number of times.
constexpr uint64_t kMaxFilledBytes = 32 * kMaxSourceBytes;

// The files without text that each cubin's functions refer to.
std::map<uint64_t, std::set<Index>> wanted_files(const Code& code) {
  std::map<uint64_t, std::set<Index>> wanted;
  std::vector<bool> seen(code.frames.size());
  for (const Function& function : code.functions) {
    for (const Instruction& instruction : function.instructions) {
      for (Index i = instruction.frame; i != kNone && !seen[i]; i = code.frames[i].caller) {
        seen[i] = true;
        const Index file = code.frames[i].file;
        if (!has_text(code.files[file].state)) wanted[function.cubin_hash].insert(file);
      }
    }
  }
  return wanted;
}

// By profile_path(). A damaged cubin has none, which leaves its files unverified.
std::unordered_map<std::string, CompiledFile> compiled_files(const StoredCubin& stored) try {
  std::unordered_map<std::string, CompiledFile> files;
  for (CompiledFile& file : read_lines(read_cubin(unpack_cubin(stored)), {}).files) {
    std::string path = profile_path(file);
    files.emplace(std::move(path), std::move(file));
  }
  return files;
} catch (const Error&) {
  return {};
}

// The sizes and times with which cubins know each file without text.
using Versions = std::set<std::pair<uint64_t, uint64_t>>;

std::map<Index, Versions> compiled_versions(const Profile& profile) {
  std::unordered_map<uint64_t, const StoredCubin*> stored;
  for (const StoredCubin& cubin : profile.cubins) stored.emplace(cubin.hash, &cubin);
  std::map<Index, Versions> versions;
  for (const auto& [hash, files] : wanted_files(profile.code)) {
    std::unordered_map<std::string, CompiledFile> known;
    if (const StoredCubin* cubin = stored[hash]) known = compiled_files(*cubin);
    for (const Index file : files) {
      const CompiledFile& compiled = known[profile.code.files[file].path];
      versions[file].emplace(compiled.size, compiled.modified_s);
    }
  }
  return versions;
}

// One entry of a profile can stand for several versions of a file, and its text has to fit all.
SourceFile find_for_all(const std::string& path, const Versions& versions,
                        std::span<const SourceFolder> folders) {
  const auto [size, modified_s] = *versions.rbegin();
  SourceFile found = find_source({path, size, modified_s}, folders);
  if (versions.size() == 1 || !has_text(found.state)) return found;
  found.state = SourceState::kUnverified;
  const auto fits = [&](const auto& version) {
    return version.first == 0 || version.first == found.text.size();
  };
  return std::ranges::all_of(versions, fits) ? found : SourceFile{path, SourceState::kChanged};
}

}  // namespace

void fill_sources(Profile& profile, std::span<const SourceFolder> folders) {
  if (folders.empty()) return;
  uint64_t filled_bytes = 0;
  for (const auto& [index, versions] : compiled_versions(profile)) {
    SourceFile& file = profile.code.files[index];
    SourceFile found = filled_bytes < kMaxFilledBytes ? find_for_all(file.path, versions, folders)
                                                      : SourceFile{.state = SourceState::kTooLarge};
    if (found.state == SourceState::kMissing) continue;
    filled_bytes += found.text.size();
    file.state = found.state;
    file.text = std::move(found.text);
  }
}

}  // namespace pcsample
