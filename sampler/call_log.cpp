#include "sampler/call_log.h"

#include <algorithm>

namespace pcsample {
namespace {

// Far more than the launches that can be queued, or be waiting in CUPTI's buffers.
constexpr size_t kMostMarks = 1 << 18;

}  // namespace

// Work that no call made has the id 0.
int64_t CallLog::widen(uint32_t id) {
  if (id == 0) return 0;
  const int64_t number =
      latest_ == 0 ? id : latest_ + static_cast<int32_t>(id - static_cast<uint32_t>(latest_));
  latest_ = std::max(latest_, number);
  return number;
}

// Threads may tell of their calls a little out of order.
void CallLog::put(Marks& marks, uint32_t id, Index value) {
  const std::scoped_lock lock(mutex_);
  const int64_t number = widen(id);
  auto place = marks.end();
  while (place != marks.begin() && std::prev(place)->number > number) --place;
  marks.insert(place, {number, value});
  if (marks.size() > kMostMarks) marks.pop_front();
}

void CallLog::note_label(uint32_t id, Index label) {
  if (label != kNone) put(labels_, id, label);
}

void CallLog::note_profiler(uint32_t id, bool on) {
  if (awaits_start_) put(switches_, id, on ? 1 : 0);
}

CallLog::Call CallLog::look_up(uint32_t id) {
  const std::scoped_lock lock(mutex_);
  Call call{widen(id)};
  const auto latest_in = [&call](const Marks& marks) -> const Mark* {
    const auto after = std::ranges::upper_bound(marks, call.number, {}, &Mark::number);
    return after == marks.begin() ? nullptr : &*std::prev(after);
  };
  const Mark* label = latest_in(labels_);
  if (label != nullptr && label->number == call.number) call.label = label->value;
  const Mark* switched = latest_in(switches_);
  call.wanted = !awaits_start_ || (switched != nullptr && switched->value == 1);
  return call;
}

}  // namespace pcsample
