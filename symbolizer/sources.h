// Source files: whether the one on disk is the one that was compiled, and whose code it is.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/code.h"
#include "symbolizer/symbolizer.h"

namespace pcsample {

inline constexpr uint64_t kMaxSourceBytes = uint64_t{8} << 20;

// A file as the compiler saw it. A size or time that it did not record is 0.
struct CompiledFile {
  std::string path;
  uint64_t size = 0;
  uint64_t modified_s = 0;
};

// The path by which a profile knows the file.
std::string profile_path(const CompiledFile& compiled);

// The best match for `compiled` in `folders`. Nothing outside them is read, whatever the path says
// or a symbolic link points to. A copy has a time of its own, so the right size alone makes a file
// unverified here, and not changed.
SourceFile find_source(const CompiledFile& compiled, std::span<const SourceFolder> folders);

// Finds `compiled` in `files`, or adds it. Cubins that were compiled from different versions of a
// file get different entries with the same path.
Index add_source(const CompiledFile& compiled, SourceText sources, std::vector<SourceFile>& files,
                 std::span<const SourceFolder> folders = {});

// Whether `path` is a header of the CUDA toolkit, CUB, Thrust, libcu++, Kokkos or the C++ library,
// or a file of Triton or Numba.
bool is_library_header(std::string_view path);

}  // namespace pcsample
