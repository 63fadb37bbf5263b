// Readable forms of mangled names.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace pcsample {

// For `void ns::scale<float>(float*)`. A name that is not mangled is all four forms of itself.
struct NameForms {
  std::string bare;       // scale
  std::string qualified;  // ns::scale
  std::string templated;  // ns::scale<float>
  std::string full;       // void ns::scale<float>(float*)
  // The parts of `full` around `bare`; each may be empty.
  std::string scope;       // ns::
  std::string arguments;   // <float>
  std::string parameters;  // (float*)
};

NameForms name_forms(std::string_view mangled);

// A name of bounded length for a function seen on its own: the bare name, or for an operator its
// class and the bare name.
std::string brief_name(std::string_view mangled);

// Names the functions that are inlined into a kernel or called by it.
class CalleeNames {
 public:
  using Names = std::unordered_map<std::string_view, std::string>;  // by mangled name

  // Each has its brief_name(), with as many classes or namespaces as tell it from the others.
  // Overloads, and instances of one template, read the same. The texts must outlive this.
  Names among(std::span<const std::string_view> mangled);

 private:
  std::unordered_map<std::string_view, NameForms> known_;  // `bare` and `qualified` only
};

// The shortest readable names that tell `mangled` apart, in the same order. They are distinct even
// where two inputs are equal, and of bounded length.
std::vector<std::string> short_names(std::span<const std::string> mangled);

}  // namespace pcsample
