#include "sampler/label_table.h"

#include <utility>

#include "sampler/open_labels.h"

namespace pcsample {

LabelTable::LabelTable(const Settings& settings)
    : kernels_(settings.run.kernels, settings.run.excluded_kernels),
      scope_(settings.scope.labels, {}) {}

Standing LabelTable::inside(const Standing& outer, std::string_view name) const {
  return {outer.label, outer.verdict | kernels_.judge(name),
          outer.in_scope || scope_.selects(name)};
}

Standing LabelTable::standing() {
  // One capture, so that passing the function allocates nothing.
  struct Walk {
    LabelTable& table;
    Standing standing;
    bool numbered = true;
  } walk{*this};
  const std::scoped_lock lock(mutex_);
  open_labels::for_each([&walk](std::string_view name) {
    auto& [table, standing, numbered] = walk;
    if (numbered) {
      Children& known = table.children_[standing.label];
      if (const auto found = known.find(name); found != known.end()) {
        standing = found->second;
        return;
      }
    }
    standing = table.inside(standing, name);
    numbered = numbered && table.count_ < kMostLabels;
    table.overflowed_ |= !numbered;
    if (!numbered) return;
    table.new_.push_back({std::string(name), standing.label});
    const Index parent = std::exchange(standing.label, table.count_++);
    table.children_[parent].emplace(name, standing);
  });
  return walk.standing;
}

std::vector<Label> LabelTable::take_new() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(new_, {});
}

bool LabelTable::overflowed() {
  const std::scoped_lock lock(mutex_);
  return overflowed_;
}

}  // namespace pcsample
