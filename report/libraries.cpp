#include "report/libraries.h"

namespace pcsample {
namespace {

// How a library's mangled names begin, and a part that they have.
struct Mark {
  std::string_view library;
  std::string_view start;
  std::string_view part = {};
};

constexpr Mark kMarks[] = {
    {"cuBLAS", "sm", "_cublas"},        {"cuBLAS", "nvjet_"},
    {"cuBLAS", "_ZN8cublasLt"},         {"cuBLAS", "_ZN7cutlass7Kernel2I", "cutlass_80_"},
    {"cuDNN", "sm", "_cudnn"},          {"cuDNN", "_ZN5cudnn"},
    {"cuSPARSE", "_ZN8cusparse"},       {"PyTorch", "_ZN2at6native"},
    {"PyTorch", "_ZN14at_cuda_detail"}, {"PyTorch", "_Z", "22PyTorchMemEffAttention"}};

}  // namespace

std::string_view library_of(const Function& function) {
  if (function.line_problem.empty()) return {};
  const std::string& name = function.mangled_name;
  for (const Mark& mark : kMarks) {
    if (name.starts_with(mark.start) && name.find(mark.part) != std::string::npos)
      return mark.library;
  }
  return {};
}

}  // namespace pcsample
