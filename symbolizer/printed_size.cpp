#include "symbolizer/printed_size.h"

#include <llvm/Demangle/ItaniumDemangle.h>

#include <algorithm>
#include <cmath>
#include <memory_resource>
#include <type_traits>
#include <utility>

namespace pcsample {
namespace {

namespace ast = llvm::itanium_demangle;

// Makes the nodes for LLVM's parser, and keeps the printed size of each just before it in memory.
// A part that is referred to twice is one node, but counts twice.
class MeasuringAllocator {
 public:
  template <typename Kind, typename... Parts>
  Kind* makeNode(Parts&&... parts) {
    double size = (1.0 + ... + size_of(parts));
    if constexpr (std::is_same_v<Kind, ast::ParameterPack>) {
      longest_pack_ = std::max({longest_pack_, static_cast<double>(parts.size())...});
    }
    // These print their child once for each element of a pack.
    if (std::is_same_v<Kind, ast::ParameterPackExpansion> || std::is_same_v<Kind, ast::FoldExpr> ||
        std::is_same_v<Kind, ast::SizeofParamPackExpr>) {
      size *= longest_pack_;
    }
    if (std::is_same_v<Kind, ast::ForwardTemplateReference>) ++forward_references_;
    auto* memory = static_cast<char*>(memory_.allocate(kAlignment + sizeof(Kind), kAlignment));
    new (memory) double(size);
    return new (memory + kAlignment) Kind(std::forward<Parts>(parts)...);
  }

  void* allocateNodeArray(size_t count) { return memory_.allocate(count * sizeof(void*)); }

  // A forward reference gets its target later, and so each byte may yet stand for all the others.
  double total(const ast::Node* root) const {
    return std::pow(size_of(root), 1 + forward_references_);
  }

 private:
  static constexpr size_t kAlignment = alignof(std::max_align_t);

  template <typename Part>
  static double size_of(const Part& part) {
    if constexpr (std::is_convertible_v<Part, const ast::Node*>) {
      const auto* node = reinterpret_cast<const char*>(static_cast<const ast::Node*>(part));
      return node == nullptr ? 0 : *reinterpret_cast<const double*>(node - kAlignment);
    } else if constexpr (std::is_same_v<Part, ast::NodeArray>) {
      double sum = 0;
      for (const ast::Node* node : part) sum += size_of(node);
      return sum;
    } else if constexpr (requires { part.size(); }) {
      return static_cast<double>(part.size());
    } else {
      return 1;
    }
  }

  std::pmr::monotonic_buffer_resource memory_;
  double longest_pack_ = 1;
  int forward_references_ = 0;
};

}  // namespace

double printed_size(std::string_view mangled) {
  ast::ManglingParser<MeasuringAllocator> parser(mangled.data(), mangled.data() + mangled.size());
  const ast::Node* root = parser.parse();
  return root == nullptr ? 0 : parser.ASTAllocator.total(root);
}

}  // namespace pcsample
