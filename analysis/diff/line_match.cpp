#include "analysis/diff/line_match.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <string>
#include <unordered_set>

namespace pcsample {
namespace {

uint64_t hash_of_code(std::string_view line) {
  std::string code(line.substr(0, line.find("//")));
  std::erase_if(code, [](unsigned char c) { return std::isspace(c) != 0; });
  return code.empty() ? 0 : content_hash(code);
}

// Registers, predicates and addresses change with any edit to a kernel.
uint64_t hash_of_opcode(std::string_view sass) {
  if (sass.starts_with('@')) sass.remove_prefix(sass.find(' ') + 1);
  return sass.empty() ? 0 : content_hash(sass.substr(0, sass.find_first_of(" .")));
}

}  // namespace

const LineIndex::File& LineIndex::file(Index index) {
  const auto [entry, added] = files_.try_emplace(index);
  File& file = entry->second;
  if (!added) return file;
  const std::string_view path = code_.files[index].path;
  file.name = content_hash(path.substr(path.rfind('/') + 1));
  const std::span<const std::string_view> lines = sources_(index);
  file.lines.resize(lines.size());
  LineText* previous = nullptr;
  for (size_t i = 0; i < lines.size(); ++i) {
    LineText& line = file.lines[i];
    line.own = hash_of_code(lines[i]);
    if (line.own == 0) continue;
    if (previous != nullptr) {
      line.before = previous->own;
      previous->after = line.own;
    }
    previous = &line;
  }
  return file;
}

std::vector<CodeLine> LineIndex::lines_of(std::span<const Index> functions) {
  std::map<Place, uint64_t> opcodes;
  for (const Index function : functions) {
    for (const Instruction& instruction : code_.functions[function].instructions) {
      opcodes[place_of(code_, instruction)] += hash_of_opcode(instruction.sass);
    }
  }
  // Samples past the end of the known code are charged here.
  opcodes.try_emplace(Place{});

  std::vector<CodeLine> lines;
  uint32_t first = 0;
  for (const auto& [place, hash] : opcodes) {
    if (lines.empty() || lines.back().place.file != place.file) first = place.line;
    CodeLine& line = lines.emplace_back(
        CodeLine{place, content_hash(place.routine), {}, hash, place.line - first});
    if (place.file == kNone) continue;
    const File& source = file(place.file);
    line.file_name = source.name;
    if (place.line - 1 < source.lines.size()) line.text = source.lines[place.line - 1];
  }
  return lines;
}

std::vector<Both<Index>> match_lines(const Both<std::vector<CodeLine>>& lines) {
  Pairing pairing(lines[kBase].size(), lines[kNew].size());
  const auto pair_by = [&](const auto& applies, const auto& key) {
    pairing.pair_by(Pairing::Ties::kPairInOrder, [&](Side side, Index item) {
      const CodeLine& line = lines[side][item];
      return applies(line) ? std::optional<uint64_t>(key(line)) : std::nullopt;
    });
  };

  // Identical lines are told apart by their neighbours, and failing that by their order.
  const auto has_text = [](const CodeLine& line) { return line.text.own != 0; };
  pair_by(has_text, [](const CodeLine& line) {
    return key_of(line.file_name, line.text.before, line.text.own, line.text.after);
  });
  pair_by(has_text, [](const CodeLine& line) { return key_of(line.text.before, line.text.own); });
  pair_by(has_text, [](const CodeLine& line) { return key_of(line.text.own, line.text.after); });
  pair_by(has_text, [](const CodeLine& line) { return line.text.own; });

  // Where either side lacks a file's text, SASS and position stand in for it.
  std::unordered_set<uint64_t> unread;
  for (const Side side : kSides) {
    for (const CodeLine& line : lines[side]) {
      if (!has_text(line)) unread.insert(line.file_name);
    }
  }
  const auto is_unread = [&](const CodeLine& line) { return unread.contains(line.file_name); };
  pair_by(is_unread, [](const CodeLine& line) {
    return key_of(line.file_name, line.opcodes, line.from_first);
  });
  pair_by([&](const CodeLine& line) { return is_unread(line) && line.opcodes != 0; },
          [](const CodeLine& line) { return key_of(line.file_name, line.opcodes); });
  pair_by(is_unread, [](const CodeLine& line) { return key_of(line.file_name, line.from_first); });
  return pairing.pairs();
}

}  // namespace pcsample
