#include "store/compaction.h"

#include <map>
#include <utility>

#include "base/error.h"
#include "store/history.h"
#include "store/part.h"
#include "store/tally.h"

namespace pcsample {
namespace {

// These are the time slices of a run that is killed, or reported on while it goes.
constexpr size_t kMostBatches = 16;

template <typename T>
void append(std::vector<T>& values, const std::vector<T>& more) {
  values.insert(values.end(), more.begin(), more.end());
}

void absorb(Batch& batch, Batch later) {
  batch.process = std::move(later.process);
  batch.contexts = std::move(later.contexts);
  batch.incidents = std::move(later.incidents);
  batch.written_ns = later.written_ns;
  append(batch.functions, later.functions);
  append(batch.stalls, later.stalls);
  append(batch.skipped_kernels, later.skipped_kernels);
  if (later.trace) (batch.trace ? *batch.trace : batch.trace.emplace()).extend(*later.trace);

  Tally tally;
  std::map<std::pair<Index, Index>, Spread> spreads;
  for (const Batch* each : {&batch, &later}) {
    for (const Sample& sample : each->samples) tally.add(sample);
    for (const Spread& spread : each->spreads) {
      Spread& sum = spreads[{spread.context, spread.function}];
      sum = {spread.context, spread.function, sum.windows + spread.windows,
             sum.variance + spread.variance, sum.guessed + spread.guessed};
    }
  }
  batch.samples = tally.samples();
  batch.spreads.clear();
  for (const auto& [key, sum] : spreads) batch.spreads.push_back(sum);
}

}  // namespace

void compact_part(const std::filesystem::path& part, uint64_t segments) {
  Digest digest{segments};
  std::vector<Batch>& batches = digest.batches;
  PartReader reader(part, segments);
  while (std::optional<Batch> batch = reader.next()) {
    batches.push_back(*std::move(batch));
    if (batches.size() <= kMostBatches) continue;
    const size_t first = cheapest_pair(batches.size(), [&](size_t i) {
      return std::pair(batches[i].begun_ns, batches[i + 1].written_ns);
    });
    absorb(batches[first], std::move(batches[first + 1]));
    batches.erase(batches.begin() + static_cast<ptrdiff_t>(first + 1));
  }
  if (reader.segment() != segments) throw Error(part.string() + " is damaged");
  write_digest(part, digest);
}

}  // namespace pcsample
