// Cubins in; names, SASS, lines, inline stacks and source text out.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/code.h"
#include "symbolizer/disassembler.h"

namespace pcsample {

struct CubinRequest {
  std::string_view image;
  // Mangled section names, without `.text.`; none means every function of the cubin.
  std::vector<std::string> functions;
};

enum class SourceText : uint8_t { kSkip, kRead };

// Appends one Function for each requested name, in order, with the frames and files that they use;
// a file that `code` already has is shared. Cubins are worked on in parallel. A damaged cubin, an
// unknown name or a failing nvdisasm costs only lines or SASS, and is told in the Function's
// problems; it throws only when asked for every function of something that is not a cubin.
// Short names are left empty. Sources are looked for where they were compiled, and in `folders`.
void symbolize(std::span<const CubinRequest> cubins, SourceText sources, Code& code,
               std::span<const SourceFolder> folders = {});

// The same without the SASS, which takes far longer than the rest. Returns what a Disassembler
// needs for each appended function.
std::vector<SassSource> locate(std::span<const CubinRequest> cubins, SourceText sources, Code& code,
                               std::span<const SourceFolder> folders);

}  // namespace pcsample
