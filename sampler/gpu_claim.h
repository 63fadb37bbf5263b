// Lets the processes of one host agree on which of them samples a GPU. CUPTI lets a second one
// begin, and then fails it.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace pcsample {

// It ends with its owner or with the process, however that ends, and no child inherits it. Where
// the system cannot arbitrate, every claim is granted.
class GpuClaim {
 public:
  explicit GpuClaim(std::string_view uuid);

  // The process that has the GPU, or 0 if this one does.
  int64_t rival() const { return rival_; }

 private:
  struct Unmapper {
    void operator()(void* page) const;
  };

  std::unique_ptr<void, Unmapper> page_;
  int64_t rival_ = 0;
};

}  // namespace pcsample
