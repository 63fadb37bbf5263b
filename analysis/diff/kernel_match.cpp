#include "analysis/diff/kernel_match.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <unordered_map>

#include "symbolizer/names.h"

namespace pcsample {
namespace {

constexpr std::string_view kLambda = "'lambda";

// The first holds a hash of the source file, and the others a library's version and architectures.
constexpr std::array<std::string_view, 3> kBuildNamespaces = {"_INTERNAL_", "CUB_", "THRUST_"};

std::string without_build_namespaces(std::string_view name) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::string stable;
  while (!name.empty()) {
    const size_t length = std::ranges::find_if_not(name, in_word) - name.begin();
    const auto begins = [name](std::string_view prefix) { return name.starts_with(prefix); };
    const bool drop =
        name.substr(length).starts_with("::") && std::ranges::any_of(kBuildNamespaces, begins);
    const size_t taken = drop ? length + 2 : std::max<size_t>(length, 1);
    if (!drop) stable += name.substr(0, taken);
    name.remove_prefix(taken);
  }
  return stable;
}

// A function's lambdas are numbered in the order of the source, so a new one renames the later
// ones.
uint64_t hash_without_lambda_numbers(std::string_view name) {
  std::string blind;
  for (const char c : name) {
    if (std::isdigit(static_cast<unsigned char>(c)) == 0 || !blind.ends_with(kLambda)) blind += c;
  }
  return content_hash(blind);
}

// The functions of one profile that have the same name.
struct Kernel {
  std::string name;
  std::vector<Index> functions;
};

std::vector<Kernel> group_by_name(const Code& code) {
  std::vector<Kernel> kernels;
  std::unordered_map<std::string, size_t> positions;
  for (Index function = 0; function < code.functions.size(); ++function) {
    const auto [entry, added] = positions.try_emplace(
        without_build_namespaces(code.functions[function].full_name), kernels.size());
    if (added) kernels.push_back({entry->first});
    kernels[entry->second].functions.push_back(function);
  }
  return kernels;
}

// Of its source text, or of its SASS where that is missing.
uint64_t hash_of_body(const Kernel& kernel, LineIndex& index) {
  uint64_t sum = 0;
  for (const CodeLine& line : index.lines_of(kernel.functions)) {
    sum += line.text.own != 0 ? line.text.own : line.opcodes;
  }
  return sum;
}

}  // namespace

std::vector<KernelPair> match_kernels(const Both<const Code*>& codes, Both<LineIndex>& lines) {
  const Both<std::vector<Kernel>> kernels{group_by_name(*codes[kBase]),
                                          group_by_name(*codes[kNew])};
  Pairing pairing(kernels[kBase].size(), kernels[kNew].size());
  const auto pair_by = [&](const auto& key) {
    pairing.pair_by(Pairing::Ties::kLeave,
                    [&](Side side, Index item) { return key(side, kernels[side][item]); });
  };
  pair_by([&](Side side, const Kernel& kernel) -> std::optional<uint64_t> {
    if (kernel.name.find(kLambda) == std::string::npos) return std::nullopt;
    return key_of(hash_without_lambda_numbers(kernel.name), hash_of_body(kernel, lines[side]));
  });
  pair_by([](Side, const Kernel& kernel) { return content_hash(kernel.name); });
  // A fix may change a kernel's parameters, or even its template arguments.
  for (const auto form : {&NameForms::full, &NameForms::templated, &NameForms::qualified}) {
    pair_by([&](Side side, const Kernel& kernel) {
      const NameForms forms = name_forms(codes[side]->functions[kernel.functions[0]].mangled_name);
      return hash_without_lambda_numbers(without_build_namespaces(forms.*form));
    });
  }

  std::vector<KernelPair> pairs;
  for (const Both<Index>& items : pairing.pairs()) {
    KernelPair& pair = pairs.emplace_back();
    for (const Side side : kSides) {
      if (items[side] != kNone) pair[side] = kernels[side][items[side]].functions;
    }
  }
  return pairs;
}

}  // namespace pcsample
