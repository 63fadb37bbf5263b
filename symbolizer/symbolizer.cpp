#include "symbolizer/symbolizer.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <unordered_map>

#include "base/error.h"
#include "base/hash.h"
#include "symbolizer/cubin.h"
#include "symbolizer/listing.h"
#include "symbolizer/names.h"
#include "symbolizer/nvdisasm.h"
#include "symbolizer/sources.h"
#include "symbolizer/stacks.h"

namespace pcsample {
namespace {

// nvdisasm can take hundreds of megabytes for one cubin.
constexpr size_t kMaxParallelCubins = 8;

// What one cubin adds to a Code. Its indexes refer to its own frames and files.
struct Piece {
  std::vector<Function> functions;
  std::vector<Frame> frames;
  std::vector<CompiledFile> files;
};

// A requested function that the cubin has.
struct Target {
  const CodeSection* section;
  Function* function;
};

void add_routines(const CodeSection& section, Function& function) {
  for (const Routine& routine : section.routines) {
    const std::string name = brief_name(routine.mangled_name);
    for (Instruction& instruction :
         instructions_in(function.instructions, routine.offset, routine.offset + routine.size)) {
      instruction.routine = name;
    }
  }
}

void add_sass(std::string_view image, std::span<const Target> targets) {
  std::vector<uint32_t> symbols;
  for (const Target& target : targets) symbols.push_back(target.section->symbol);
  Listing listing;
  try {
    listing = parse_listing(run_nvdisasm(image, symbols));
  } catch (const std::runtime_error& error) {
    for (const Target& target : targets) target.function->sass_problem = error.what();
    return;
  }
  for (const auto& [section, function] : targets) {
    const std::vector<std::string>& sass = listing[section->name];
    if (sass.size() != section->instruction_count) {
      function->sass_problem =
          fmt::format("nvdisasm's output was not understood: it has {} instructions instead of {}",
                      sass.size(), section->instruction_count);
      continue;
    }
    for (size_t i = 0; i < sass.size(); ++i) function->instructions[i].sass = sass[i];
  }
}

void add_lines(const Cubin& cubin, std::span<const Target> targets, Piece& piece) {
  Stacks stacks(cubin);
  for (const auto& [section, function] : targets) {
    const std::vector<Index> frames = stacks.locate(*section);
    for (size_t i = 0; i < frames.size(); ++i) function->instructions[i].frame = frames[i];
    if (std::ranges::any_of(frames, [](Index frame) { return frame != kNone; })) continue;
    function->line_problem =
        stacks.files().empty()
            ? "compiled without line information; add -lineinfo"
            : "the compiler generated this function, or its file was compiled without -lineinfo";
  }
  piece.frames = stacks.frames();
  piece.files = stacks.files();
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

  Piece piece{std::vector<Function>(names.size())};
  std::vector<Target> targets;
  const uint64_t hash = content_hash(request.image);
  for (size_t i = 0; i < names.size(); ++i) {
    Function& function = piece.functions[i];
    function = {hash, names[i], name_forms(names[i]).full};
    if (const CodeSection* section = sections[names[i]]) {
      function.instructions.resize(section->instruction_count);
      add_routines(*section, function);
      targets.push_back({section, &function});
    } else {
      function.sass_problem = function.line_problem = unknown;
    }
  }
  if (targets.empty()) return piece;

  add_sass(request.image, targets);
  try {
    add_lines(cubin, targets, piece);
  } catch (const Error& error) {
    for (const Target& target : targets) {
      target.function->line_problem =
          fmt::format("the cubin's line information is damaged: {}", error.what());
      for (Instruction& instruction : target.function->instructions) instruction.frame = kNone;
    }
  }
  return piece;
}

std::vector<Piece> read_pieces(std::span<const CubinRequest> cubins) {
  std::vector<Piece> pieces(cubins.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < cubins.size(); i = next++) pieces[i] = read_piece(cubins[i]);
  };
  const size_t cores = std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<void>> workers(std::min({cubins.size(), cores, kMaxParallelCubins}));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
  return pieces;
}

void append(Piece piece, Sources sources, std::span<const SourceFolder> folders, Code& code) {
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
    code.functions.push_back(std::move(function));
  }
}

}  // namespace

void symbolize(std::span<const CubinRequest> cubins, Sources sources, Code& code,
               std::span<const SourceFolder> folders) {
  for (Piece& piece : read_pieces(cubins)) append(std::move(piece), sources, folders, code);
}

void assign_short_names(Code& code) {
  std::vector<std::string> names(code.functions.size());
  std::ranges::transform(code.functions, names.begin(), &Function::mangled_name);
  names = short_names(names);
  for (size_t i = 0; i < names.size(); ++i) code.functions[i].short_name = std::move(names[i]);
}

}  // namespace pcsample
