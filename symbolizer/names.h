// Readable forms of mangled names.
#pragma once

#include <span>
#include <string>
#include <string_view>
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

// The shortest readable names that tell `mangled` apart, in the same order. They are distinct even
// where two inputs are equal, and of bounded length.
std::vector<std::string> short_names(std::span<const std::string> mangled);

}  // namespace pcsample
