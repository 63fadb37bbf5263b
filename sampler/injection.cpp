// The entry that the driver calls, having loaded the library through CUDA_INJECTION64_PATH.

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "base/hash.h"
#include "sampler/open_labels.h"
#include "sampler/own_code.h"
#include "sampler/sampler.h"
#include "sampler/shield.h"

namespace pcsample {
namespace {

// Null in a forked child, which has the parent's samples and locks but none of its threads.
std::atomic<Sampler*> the_sampler = nullptr;

void on_exit() {
  if (Sampler* sampler = the_sampler) shielded([sampler] { sampler->exit(); });
}

void CUPTIAPI on_callback(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
  Sampler* sampler = the_sampler;
  if (sampler == nullptr) return;
  shielded([&] { sampler->dispatch(domain, id, data); });
  // Exit handlers run last first, and the driver and CUPTI have registered theirs by now.
  if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    [[maybe_unused]] static const int once = std::atexit(on_exit);
  }
}

// MODULE_LOADED would give the cubin too, but makes CUPTI keep one more copy of each.
void CUPTIAPI on_cubin(const void* cubin, size_t size, uint64_t* hash) {
  const std::string_view image(static_cast<const char*>(cubin), size);
  const int64_t begin_ns = RunClock::now();
  *hash = content_hash(image);
  if (Sampler* sampler = the_sampler)
    shielded([&] { sampler->load_module(*hash, image, begin_ns); });
}

void on_first_label() {
  if (Sampler* sampler = the_sampler) sampler->watch_labels();
}

void initialize() {
  const char* folder = std::getenv(kPartsVariable);
  if (folder == nullptr || the_sampler != nullptr) return;
  const Settings settings = read_settings(folder);
  // A process that is no rank is the whole job.
  const uint32_t rank = own_rank().value_or(Rank{}).number;
  if (!settings.scope.ranks.empty() && !contains(settings.scope.ranks, rank)) return;
  RunClock::start_at(settings.start_unix_ns);
  const int64_t loaded_ns = RunClock::now();
  const OwnCode own;
  the_sampler = new Sampler(folder, settings);
  pthread_atfork(nullptr, nullptr, [] { the_sampler = nullptr; });
  std::atexit(on_exit);
  the_sampler.load()->subscribe(on_callback, on_cubin, loaded_ns);
  open_labels::await_first(on_first_label);
}

}  // namespace
}  // namespace pcsample

// Always reports success: the program is to run whether or not it can be sampled.
extern "C" int InitializeInjection() {
  pcsample::shielded(pcsample::initialize);
  return 1;
}
