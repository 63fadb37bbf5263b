#include "sampler/open_labels.h"

#include <pthread.h>

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "store/trace.h"

namespace pcsample::open_labels {
namespace {

// Of each sort, so that a program that never closes its labels does not fill the memory.
constexpr size_t kMostOpen = kMostLabelDepth / 2;

struct Pushed {
  const void* domain;
  std::string name;
  Pushed* outer;
};

thread_local Pushed* innermost = nullptr;
thread_local size_t depth = 0;  // beyond kMostOpen they are only counted

struct Shared {
  std::mutex mutex;
  std::map<uint64_t, std::string> started;
  uint64_t last_id = 0;
  std::set<std::string, std::less<>> kept;
};

Shared& shared() {
  static Shared* const state = [] {
    const auto unlock = [] { shared().mutex.unlock(); };
    pthread_atfork([] { shared().mutex.lock(); }, unlock, unlock);
    return new Shared;
  }();
  return *state;
}

std::atomic<bool> any_started = false;
std::atomic<bool> any_opened = false;
std::atomic<void (*)()> first_action = nullptr;

// Set last, so that no thread goes on to launch before the action is done.
std::atomic<bool> announced = false;

void announce() {
  if (announced) return;
  any_opened = true;
  if (const auto action = first_action.load()) action();
  announced = true;
}

void visit_outward_in(const Pushed* label, const std::function<void(std::string_view)>& visit) {
  if (label == nullptr) return;
  visit_outward_in(label->outer, visit);
  visit(label->name);
}

}  // namespace

void push(const void* domain, std::string_view name) {
  if (depth < kMostOpen) {
    innermost = new Pushed{domain, std::string(name.substr(0, kLongestLabel)), innermost};
  }
  ++depth;
  announce();
}

void pop(const void* domain) {
  if (depth > kMostOpen) {
    --depth;
    return;
  }
  for (Pushed** link = &innermost; *link != nullptr; link = &(*link)->outer) {
    if ((*link)->domain != domain) continue;
    delete std::exchange(*link, (*link)->outer);
    --depth;
    return;
  }
}

uint64_t start(std::string_view name) {
  announce();
  Shared& state = shared();
  const std::scoped_lock lock(state.mutex);
  if (state.started.size() == kMostOpen) state.started.erase(state.started.begin());
  state.started.emplace(++state.last_id, name.substr(0, kLongestLabel));
  any_started = true;
  return state.last_id;
}

void end(uint64_t id) {
  Shared& state = shared();
  const std::scoped_lock lock(state.mutex);
  state.started.erase(id);
  any_started = !state.started.empty();
}

void for_each(const std::function<void(std::string_view)>& visit) {
  if (any_started) {
    const std::scoped_lock lock(shared().mutex);
    for (const auto& [id, name] : shared().started) visit(name);
  }
  visit_outward_in(innermost, visit);
}

void await_first(void (*action)()) {
  first_action = action;
  if (any_opened) action();
}

const char* keep(std::string_view text) {
  const std::scoped_lock lock(shared().mutex);
  return shared().kept.emplace(text).first->c_str();
}

}  // namespace pcsample::open_labels
