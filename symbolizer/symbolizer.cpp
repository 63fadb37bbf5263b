#include "symbolizer/symbolizer.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "symbolizer/cubin.h"
#include "symbolizer/lines.h"
#include "symbolizer/names.h"
#include "symbolizer/nvdisasm.h"
#include "symbolizer/sources.h"

namespace pcsample {
namespace {

// A requested function that the cubin has.
struct Target {
  CodeSection section;
  size_t function = 0;  // among its piece's
};

// What one cubin adds to a Code. Its indexes refer to its own frames and files.
struct Piece {
  std::vector<Function> functions;
  std::vector<SassSource> sass_sources;  // one for each
  std::vector<Target> targets;
  std::vector<Frame> frames;
  std::vector<CompiledFile> files;
};

void add_routines(const CodeSection& section, std::span<const std::string> names,
                  Function& function) {
  for (size_t i = 0; i < names.size(); ++i) {
    const Routine& routine = section.routines[i];
    for (Instruction& instruction :
         instructions_in(function.instructions, routine.offset, routine.offset + routine.size)) {
      instruction.routine = names[i];
    }
  }
}

SassSource sass_source(std::string_view image, const Cubin& cubin, const CodeSection& section) {
  const size_t bytes = section.instruction_count * kInstructionBytes;
  if (!section.stands_alone || cubin.architecture == 0 || bytes == 0) return {section.symbol};
  return {section.symbol, cubin.architecture,
          std::string(image.substr(section.file_offset, bytes))};
}

void add_lines(const Cubin& cubin, Piece& piece) {
  std::vector<CodeSection> sections;
  for (const Target& target : piece.targets) sections.push_back(target.section);
  Lines lines = read_lines(cubin, sections);
  for (size_t t = 0; t < sections.size(); ++t) {
    Function& function = piece.functions[piece.targets[t].function];
    const auto& [frames, routines] = lines.located[t];
    add_routines(sections[t], routines, function);
    for (size_t i = 0; i < frames.size(); ++i) function.instructions[i].frame = frames[i];
    if (std::ranges::any_of(frames, [](Index frame) { return frame != kNone; })) continue;
    function.line_problem =
        lines.files.empty()
            ? "compiled without line information; add -lineinfo"
            : "the compiler generated this function, or its file was compiled without -lineinfo";
  }
  piece.frames = std::move(lines.frames);
  piece.files = std::move(lines.files);
}

Piece read_piece(const CubinRequest& request) {
  Cubin cubin;
  std::string unknown = "the cubin has no code of this name";
  try {
    cubin = read_cubin(request.image);
  } catch (const Error& error) {
    if (request.functions.empty()) throw;
    unknown = error.what();
  }
  std::vector<std::string> names = request.functions;
  std::unordered_map<std::string_view, const CodeSection*> sections;
  for (const CodeSection& section : cubin.code) {
    sections.emplace(section.name, &section);
    if (request.functions.empty()) names.push_back(section.name);
  }

  Piece piece{std::vector<Function>(names.size()), std::vector<SassSource>(names.size())};
  const uint64_t hash = content_hash(request.image);
  for (size_t i = 0; i < names.size(); ++i) {
    Function& function = piece.functions[i];
    function = {hash, names[i], name_forms(names[i]).full};
    if (const CodeSection* section = sections[names[i]]) {
      function.instructions.resize(section->instruction_count);
      piece.sass_sources[i] = sass_source(request.image, cubin, *section);
      piece.targets.push_back({*section, i});
    } else {
      function.sass_problem = function.line_problem = unknown;
    }
  }
  if (piece.targets.empty()) return piece;

  try {
    add_lines(cubin, piece);
  } catch (const Error& error) {
    add_lines(Cubin(), piece);  // which still names the routines
    for (const Target& target : piece.targets) {
      piece.functions[target.function].line_problem =
          fmt::format("the cubin's lines cannot be read, and may be damaged: {}", error.what());
    }
  }
  return piece;
}

// Moves the piece's frames and files to `code`, and makes its functions refer to them there.
void move_frames(Piece& piece, SourceText sources, std::span<const SourceFolder> folders,
                 Code& code) {
  struct File {
    Index index = kNone;
    bool library = false;
  };
  std::vector<File> files(piece.files.size());
  const auto first = static_cast<Index>(code.frames.size());
  std::vector<Index> user_frames;  // of each of the piece's frames, in `code`
  for (Frame& frame : piece.frames) {
    File& file = files[frame.file];
    if (file.index == kNone) {
      file.index = add_source(piece.files[frame.file], sources, code.files, folders);
      file.library = is_library_header(code.files[file.index].path);
    }
    const bool passed_on = file.library && frame.caller != kNone;
    user_frames.push_back(passed_on ? user_frames[frame.caller] : code.frames.size());
    frame.file = file.index;
    if (frame.caller != kNone) frame.caller += first;
    code.frames.push_back(std::move(frame));
  }
  for (Function& function : piece.functions) {
    for (Instruction& instruction : function.instructions) {
      if (instruction.frame == kNone) continue;
      instruction.user_frame = user_frames[instruction.frame];
      instruction.frame += first;
    }
  }
}

}  // namespace

std::vector<SassSource> locate(std::span<const CubinRequest> cubins, SourceText sources, Code& code,
                               std::span<const SourceFolder> folders) {
  std::vector<Piece> pieces(cubins.size());
  in_parallel(cubins.size(), kMaxParallelCubins,
              [&](size_t i) { pieces[i] = read_piece(cubins[i]); });
  std::vector<SassSource> sass_sources;
  for (Piece& piece : pieces) {
    move_frames(piece, sources, folders, code);
    std::ranges::move(piece.sass_sources, std::back_inserter(sass_sources));
    std::ranges::move(piece.functions, std::back_inserter(code.functions));
  }
  return sass_sources;
}

void symbolize(std::span<const CubinRequest> cubins, SourceText sources, Code& code,
               std::span<const SourceFolder> folders) {
  std::unordered_map<uint64_t, std::string_view> images;
  for (const CubinRequest& cubin : cubins) images.emplace(content_hash(cubin.image), cubin.image);
  Disassembler disassembler(code.functions, [&](uint64_t hash, std::span<const uint32_t> symbols) {
    return run_nvdisasm(images.at(hash), symbols);
  });
  auto next = static_cast<Index>(code.functions.size());
  for (const SassSource& source : locate(cubins, sources, code, folders)) {
    disassembler.add(next++, source);
  }
  disassembler.finish();
}

}  // namespace pcsample
