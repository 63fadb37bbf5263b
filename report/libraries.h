// Kernels that come compiled in a library, so that their user cannot add line information.
#pragma once

#include <string_view>

#include "store/code.h"

namespace pcsample {

// "cuBLAS", for a function that has no lines and is named as that library's are; otherwise empty.
std::string_view library_of(const Function& function);

}  // namespace pcsample
