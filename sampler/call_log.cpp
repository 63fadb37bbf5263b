#include "sampler/call_log.h"

#include <algorithm>

namespace pcsample {

// Calls are mostly looked up in order, so the search starts where the last one ended.
const CallLog::Mark* CallLog::Marks::latest_by(int64_t number) {
  size_t count = found - std::min(found, forgotten);
  const auto is_by = [&](size_t i) { return i < kept.size() && kept[i].number <= number; };
  if (is_by(count)) ++count;
  if (is_by(count) || (count > 0 && !is_by(count - 1))) {
    count = std::ranges::upper_bound(kept, number, {}, &Mark::number) - kept.begin();
  }
  found = forgotten + count;
  return count > 0 ? &kept[count - 1] : nullptr;
}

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
  std::deque<Mark>& kept = marks.kept;
  auto place = kept.end();
  while (place != kept.begin() && std::prev(place)->number > number) --place;
  kept.insert(place, {number, value});
  if (kept.size() <= kMostMarks) return;
  kept.pop_front();
  ++marks.forgotten;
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
  const Mark* label = labels_.latest_by(call.number);
  if (label == nullptr && labels_.forgotten > 0 && id != 0) overflowed_ = true;
  if (label != nullptr && label->number == call.number) call.label = label->value;
  const Mark* switched = switches_.latest_by(call.number);
  call.wanted = !awaits_start_ || (switched != nullptr && switched->value == 1);
  return call;
}

}  // namespace pcsample
