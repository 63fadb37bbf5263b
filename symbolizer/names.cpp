#include "symbolizer/names.h"

#include <llvm/Demangle/Demangle.h>

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "symbolizer/own_stack.h"
#include "symbolizer/printed_size.h"

namespace pcsample {
namespace {

// LLVM's demangler recurses without a limit, at worst once for each byte of the name.
constexpr size_t kStackBytesPerNameByte = 512;
constexpr size_t kMaxDemangledBytes = size_t{2} << 20;
// A name refers back to its own parts, so a few hundred bytes can stand for terabytes of text.
constexpr double kMaxPrintedBytes = 1 << 20;
constexpr double kMaxGrowth = 256;

std::string take(char* allocated) {
  const std::unique_ptr<char, decltype(&std::free)> text(allocated, &std::free);
  return text ? text.get() : "";
}

// Under separate compilation nvcc renames a static kernel to `__nv_static_N_<N bytes>_NAME`.
std::string_view without_static_prefix(std::string_view name) {
  constexpr std::string_view kPrefix = "__nv_static_";
  if (!name.starts_with(kPrefix)) return name;
  uint32_t id_bytes = 0;
  const char* id = std::from_chars(name.data() + kPrefix.size(), name.end(), id_bytes).ptr;
  const size_t start = (id - name.data()) + size_t{id_bytes} + 2;
  return id_bytes > 0 && start < name.size() ? name.substr(start) : name;
}

// The device linker tells local copies of a function apart as `NAME$N`.
std::string_view without_copy_number(std::string_view name) {
  const size_t last = name.find_last_not_of("0123456789");
  const bool numbered = last > 0 && last < name.size() - 1 && name[last] == '$';
  return numbered ? name.substr(0, last) : name;
}

// `scope` without template arguments, parameter lists and the namespaces that have no name in the
// source: anonymous ones, and the one that nvcc puts static functions in.
std::string plain_scope(std::string_view scope) {
  std::string plain;
  std::string component;
  int depth = 0;
  for (const char c : scope) {
    if (c == '<' || c == '(') ++depth;
    if (depth == 0) component += c;
    if ((c == '>' || c == ')') && depth > 0) --depth;
    if (component.ends_with("::")) {
      if (component != "::" && !component.starts_with("_INTERNAL_")) plain += component;
      component.clear();
    }
  }
  return plain;
}

void demangle(const std::string& mangled, NameForms& forms) {
  const auto mangled_bytes = static_cast<double>(mangled.size());
  if (printed_size(mangled) > kMaxPrintedBytes + kMaxGrowth * mangled_bytes) return;
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str()) || !demangler.isFunction()) return;
  const std::string bare = take(demangler.getFunctionBaseName(nullptr, nullptr));
  if (bare.empty()) return;
  forms.bare = bare;
  forms.full = take(demangler.finishDemangle(nullptr, nullptr));
  forms.templated = take(demangler.getFunctionName(nullptr, nullptr));
  forms.parameters = take(demangler.getFunctionParameters(nullptr, nullptr));
  forms.scope = take(demangler.getFunctionDeclContextName(nullptr, nullptr));
  if (!forms.scope.empty() && !forms.scope.ends_with("::")) forms.scope += "::";
  forms.qualified = plain_scope(forms.scope) + bare;
  if (forms.templated.starts_with(forms.scope + bare)) {
    forms.arguments = forms.templated.substr(forms.scope.size() + bare.size());
  }
}

}  // namespace

NameForms name_forms(std::string_view mangled) {
  const std::string name(without_copy_number(without_static_prefix(mangled)));
  NameForms forms{name, name, name, name};
  if (name.starts_with("_Z") && name.size() <= kMaxDemangledBytes) {
    run_with_stack(name.size() * kStackBytesPerNameByte, [&] { demangle(name, forms); });
  }
  return forms;
}

}  // namespace pcsample
