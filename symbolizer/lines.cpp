#include "symbolizer/lines.h"

#include <algorithm>

#include "base/error.h"
#include "store/part_codec.h"
#include "symbolizer/dwarf_file.h"
#include "symbolizer/subprocess.h"

namespace pcsample {
namespace {

// Gives `transfer` the fields in the order in which they go through the pipe.
void transfer_fields(auto& files, auto& frames, auto&& transfer) {
  for (auto& [path, size, modified_s] : files) transfer(path, size, modified_s);
  for (auto& [file, line, function, caller] : frames) transfer(file, line, function, caller);
}

std::string locate_and_encode(const Cubin& cubin, std::span<const CodeSection> sections) {
  Stacks stacks(cubin);
  std::string bytes;
  codec::Encoder out(bytes);
  for (const CodeSection& section : sections) {
    const Located located = stacks.locate(section);
    out.put(located.frames);
    out.put(located.routines);
  }
  out.put(stacks.files().size());
  out.put(stacks.frames().size());
  transfer_fields(stacks.files(), stacks.frames(),
                  [&](const auto&... fields) { (out.put(fields), ...); });
  return bytes;
}

Lines decode(std::string_view bytes, size_t section_count) {
  Lines lines;
  codec::Decoder in(bytes);
  lines.located.resize(section_count);
  for (Located& located : lines.located) {
    in.get(located.frames);
    in.get(located.routines);
  }
  const auto get_size = [&](auto& values) {
    size_t size = 0;
    in.get(size);
    values.resize(std::min(size, bytes.size()));
  };
  get_size(lines.files);
  get_size(lines.frames);
  transfer_fields(lines.files, lines.frames, [&](auto&... fields) { (in.get(fields), ...); });
  return lines;
}

// The process may have lived on with its memory overwritten.
bool is_sound(const Lines& lines, std::span<const CodeSection> sections) {
  const auto refers = [](Index frame, size_t count) { return frame == kNone || frame < count; };
  bool sound = true;
  for (size_t i = 0; i < lines.frames.size(); ++i) {
    sound &= lines.frames[i].file < lines.files.size() && refers(lines.frames[i].caller, i);
  }
  for (size_t i = 0; i < sections.size(); ++i) {
    const auto& [frames, routines] = lines.located[i];
    sound &= frames.size() == sections[i].instruction_count &&
             routines.size() == sections[i].routines.size();
    for (const Index frame : frames) sound &= refers(frame, lines.frames.size());
  }
  return sound;
}

}  // namespace

Lines read_lines(const Cubin& cubin, std::span<const CodeSection> sections) {
  size_t input_bytes = 0;
  for (const auto& [name, contents] : cubin.debug) input_bytes += contents.size();
  // With none, as in NVIDIA's libraries, libdwarf is never called.
  if (input_bytes == 0) return decode(locate_and_encode(cubin, sections), sections.size());

  const auto work = [&] {
    // libdwarf would spend half of its time on a record of what to free after an error.
    dwarf_set_de_alloc_flag(0);
    return locate_and_encode(cubin, sections);
  };
  // Far more than any sound cubin needs.
  for (const CodeSection& section : sections) input_bytes += section.instruction_count;
  const size_t memory_bytes = (size_t{1} << 30) + 256 * input_bytes;
  const std::chrono::duration<double> time(20 + 5e-6 * static_cast<double>(input_bytes));
  Lines lines =
      decode(run_forked("its reader", work, {time, memory_bytes}, memory_bytes), sections.size());
  if (!is_sound(lines, sections)) throw Error("its reader gave nonsense");
  return lines;
}

}  // namespace pcsample
