#include "sampler/windows.h"

#include <random>

#include "sampler/plan.h"

namespace pcsample {
namespace {

// Time for an idle GPU to show that it is, and no more.
constexpr int64_t kGlanceNs = 100'000;
constexpr int64_t kExitPatienceNs = 2 * kMillisecond;

}  // namespace

Windows::Windows(CUcontext context, const Setup& setup, Recorder& recorder, Gate& gate,
                 double budget)
    : Collector(context, setup, recorder, gate), pacer_(budget, std::random_device()()) {}

Windows::Unit& Windows::unit_of(const Launch& launch) {
  auto found = units_.find(launch.handle);
  if (found != units_.end() && launch.name != nullptr && found->second.unloads != unloads_) {
    // The handle may have been reused, even for other code under the same name.
    Unit& unit = found->second;
    if (unit.name == launch.name) {
      unit.estimate.close(estimated_);
      unit.account = {.guaranteed = unit.account.guaranteed && unit.account.windows == 0};
      unit.unloads = unloads_;
    } else {
      retire(launch.handle);
      found = units_.end();
    }
  }
  if (found != units_.end()) return found->second;

  Unit& unit = units_[launch.handle];
  if (launch.name != nullptr) {
    unit.name = launch.name;
    unit.selected = context_.recorder().selects(unit.name);
    unit.unloads = unloads_;
    unit.account.guaranteed = true;
  }
  return unit;
}

void Windows::retire(const void* handle) {
  auto node = units_.extract(handle);
  if (node.empty()) return;
  Unit& unit = node.mapped();
  unit.estimate.settle(estimated_);
  if (const uint64_t launches = unit.estimate.unrepresented()) {
    retired_unsampled_[unit.name] += launches;
  }
  if (window_) window_->launches.erase(handle);
}

bool Windows::await_quiet(Quiet& quiet) {
  if (quiet) return true;
  const int64_t begin_ns = RunClock::now();
  const std::optional<int64_t> patience_ns = pacer_.patience(begin_ns);
  if (!patience_ns || gate_.capturing()) return false;
  if (context_.await_quiet(gate_, quiet.emplace(gate_), *patience_ns)) return true;
  quiet.reset();

  // A wait that ends well costs little: the GPU was doing the program's work all the while.
  const int64_t waited_ns = RunClock::now() - begin_ns;
  pacer_.waited_in_vain(waited_ns);
  context_.recorder().charge(&Ledger::windows_ns, waited_ns);
  if (window_) window_->cost_ns += waited_ns;
  return false;
}

void Windows::launch(const Launch& launch) {
  Quiet quiet;
  if (window_ && await_quiet(quiet)) close();
  Unit& unit = unit_of(launch);
  if (!unit.selected) return;
  if (pacer_.launch(unit.account, RunClock::now()) && !window_ && await_quiet(quiet)) open();
  if (window_) {
    ++window_->launches[launch.handle];
  } else {
    unit.estimate.skip(1);
  }
}

// No edge can be taken during the capture, however long it lasts.
void Windows::begin_capture() {
  if (Quiet quiet; window_ && await_quiet(quiet)) close();
}

void Windows::destroy_graph(const void* graph) {
  const bool in_window = window_ && window_->launches.contains(graph);
  if (Quiet quiet; in_window && await_quiet(quiet)) close();
  retire(graph);
}

void Windows::tick() {
  if (!window_) return;
  context_.drain();
  const Gate::Closure closure(gate_);
  if (context_.await_quiet(gate_, closure, kGlanceNs)) close();
}

void Windows::open() {
  const int64_t begin_ns = RunClock::now();
  if (context_.overflowed()) context_.restart(next_period_);
  const bool cold = context_.cold();
  context_.start();
  const int64_t now_ns = RunClock::now();
  const int64_t took_ns = now_ns - begin_ns;
  context_.recorder().charge(cold ? &Ledger::startup_ns : &Ledger::windows_ns, took_ns);
  pacer_.spent(took_ns, now_ns);
  window_ = {.opened_ns = now_ns, .cost_ns = cold ? 0 : took_ns};
}

void Windows::close() {
  const Charge charge(context_.recorder(), &Ledger::windows_ns);
  const int64_t begin_ns = RunClock::now();
  context_.stop();
  Window window = *std::exchange(window_, std::nullopt);
  const SampledContext::Haul haul = context_.take_haul();
  context_.recorder().add(context_.index(), {.windows = 1}, {});
  if (context_.overflowed()) {
    give_up_on(window);
    next_period_ = period_to_fit(context_.setup(), context_.period(), begin_ns - window.opened_ns);
  } else {
    window.cost_ns += RunClock::now() - begin_ns;
    learn(window, haul);
  }
  const int64_t now_ns = RunClock::now();
  pacer_.spent(now_ns - begin_ns, now_ns);
}

// Samples name a function, not a launch. Where a window held several units, a kernel takes the
// samples of its name, and the graphs share the rest.
void Windows::learn(const Window& window, const SampledContext::Haul& haul) {
  struct Share {
    uint64_t launches = 0;
    std::vector<Sample> samples;
  };
  std::map<std::string, Share> shares;
  int64_t launches = 0;
  for (const auto& [handle, count] : window.launches) {
    shares[units_.at(handle).name].launches += count;
    launches += static_cast<int64_t>(count);
  }
  if (launches == 0) return;

  Index function = kNone;
  auto share = shares.begin();
  for (const Sample& sample : haul.selected.samples()) {
    if (shares.size() > 1 && std::exchange(function, sample.function) != sample.function) {
      share = shares.find(context_.recorder().function_name(function));
      if (share == shares.end()) share = shares.find("");
    }
    if (share != shares.end()) share->second.samples.push_back(sample);
  }

  const int64_t duration_ns = least_duration_ns(context_.setup(), haul.received) / launches;
  for (const auto& [handle, count] : window.launches) {
    Unit& unit = units_.at(handle);
    const Share& own = shares.at(unit.name);
    unit.estimate.observe(own.samples, own.launches, estimated_);
    pacer_.sampled(unit.account, window.cost_ns / std::ssize(window.launches), duration_ns);
  }
  publish();
}

// What the window got stays in the profile, but it is no measure of a launch. Its units stay due.
void Windows::give_up_on(const Window& window) {
  for (const auto& [handle, count] : window.launches) units_.at(handle).estimate.skip(count);
}

void Windows::publish() {
  context_.recorder().add(context_.index(), {}, estimated_);
  estimated_.clear();
}

void Windows::settle() {
  std::map<std::string, uint64_t> unsampled = retired_unsampled_;
  for (auto& [handle, unit] : units_) {
    unit.estimate.settle(estimated_);
    if (const uint64_t launches = unit.estimate.unrepresented()) unsampled[unit.name] += launches;
  }
  publish();
  context_.recorder().report_unsampled(context_.index(), unsampled);
}

void Windows::destroy() {
  if (window_) close();
  context_.disable();
}

void Windows::exit() {
  if (!window_) return;
  {
    const Gate::Closure closure(gate_);
    if (context_.await_quiet(gate_, closure, kExitPatienceNs)) {
      close();
      return;
    }
  }
  context_.catch_up();
  if (context_.overflowed()) return;  // which is told already
  context_.recorder().report({.kind = IncidentKind::kWindowUnfinished,
                              .context = context_.index(),
                              .begin_ns = window_->opened_ns,
                              .end_ns = RunClock::now()});
}

}  // namespace pcsample
