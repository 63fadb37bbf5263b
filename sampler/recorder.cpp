#include "sampler/recorder.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/host.h"

namespace pcsample {

Recorder::Recorder(const std::filesystem::path& folder, const Settings& settings)
    : folder_(folder),
      scope_(settings.scope),
      allowlist_(settings.run.kernels, settings.run.excluded_kernels),
      part_(folder),
      process_{.pid = getpid(),
               .host = host_name(),
               .program = program_invocation_name,
               .rank = own_rank()},
      flushed_ns_(RunClock::now()) {}

Index Recorder::add_context(const Setup& setup) {
  const std::scoped_lock lock(mutex_);
  contexts_.push_back({.setup = setup});
  return static_cast<Index>(contexts_.size() - 1);
}

Index Recorder::stall(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto index =
      static_cast<Index>(std::find(stalls_.begin(), stalls_.end(), name) - stalls_.begin());
  if (index == stalls_.size()) {
    stalls_.push_back(name);
    pending_.stalls.push_back(name);
  }
  return index;
}

bool Recorder::selects(const std::string& mangled_name) {
  const bool by_name = allowlist_.selects(mangled_name);
  const std::scoped_lock lock(mutex_);
  const auto launched = launched_.find(mangled_name);
  if (launched != launched_.end() ? launched->second.selected : by_name) return true;
  if (skipped_.insert(mangled_name).second) pending_.skipped_kernels.push_back(mangled_name);
  return false;
}

bool Recorder::selects_launch(std::string_view mangled_name, Verdict labels) {
  if (allowlist_.empty()) return true;
  const std::scoped_lock lock(mutex_);
  auto known = launched_.find(mangled_name);
  if (known == launched_.end()) {
    known = launched_.emplace(mangled_name, Launched{allowlist_.judge(mangled_name)}).first;
  }
  const bool selected = (known->second.by_name | labels).selected();
  if (selected && !std::exchange(known->second.selected, true)) ++selections_;
  return selected;
}

Index Recorder::function(uint64_t cubin_hash, const std::string& mangled_name, bool called) {
  const bool kept = called && !allowlist_.judge(mangled_name).excluded;
  if (!kept && !selects(mangled_name)) return kNone;
  const std::scoped_lock lock(mutex_);
  pending_.functions.push_back({cubin_hash, mangled_name});
  function_names_.push_back(mangled_name);
  return static_cast<Index>(function_names_.size() - 1);
}

std::string Recorder::function_name(Index function) {
  const std::scoped_lock lock(mutex_);
  return function_names_.at(function);
}

void Recorder::add(Index context, const Totals& totals, std::span<const Sample> samples,
                   std::span<const Spread> spreads) {
  const std::scoped_lock lock(mutex_);
  contexts_.at(context).totals += totals;
  if (closed_) return;
  pending_.samples.insert(pending_.samples.end(), samples.begin(), samples.end());
  pending_.spreads.insert(pending_.spreads.end(), spreads.begin(), spreads.end());
}

void Recorder::add(const Trace& more) {
  const std::scoped_lock lock(mutex_);
  if (!closed_) (pending_.trace ? *pending_.trace : pending_.trace.emplace()).extend(more);
}

void Recorder::replace(Incident incident) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(incidents_, [&](const Incident& other) { return other.kind == incident.kind; });
  incidents_.push_back(std::move(incident));
}

void Recorder::report(Incident incident) {
  const std::scoped_lock lock(mutex_);
  // A program that makes a context for each step meets the same refusal each time.
  const bool told =
      (incident.kind == IncidentKind::kCannotSample || incident.kind == IncidentKind::kSharedGpu) &&
      std::any_of(incidents_.begin(), incidents_.end(),
                  [&](const Incident& other) { return other.detail == incident.detail; });
  if (!told) incidents_.push_back(std::move(incident));
}

void Recorder::report_ongoing(Incident incident) {
  const std::scoped_lock lock(mutex_);
  ongoing_.push_back(std::move(incident));
}

void Recorder::end_ongoing(Index context) {
  const std::scoped_lock lock(mutex_);
  const auto ends = [context](const Incident& incident) { return incident.context == context; };
  for (const Incident& incident : ongoing_) {
    if (ends(incident)) incidents_.emplace_back(incident).end_ns = RunClock::now();
  }
  std::erase_if(ongoing_, ends);
}

void Recorder::report_unsampled(Index context, const std::map<std::string, uint64_t>& launches) {
  constexpr IncidentKind kKind = IncidentKind::kUnsampledLaunches;
  const std::scoped_lock lock(mutex_);
  std::erase_if(incidents_, [context](const Incident& incident) {
    return incident.kind == kKind && incident.context == context;
  });
  for (const auto& [name, count] : launches) {
    incidents_.push_back({.kind = kKind, .context = context, .count = count, .detail = name});
  }
}

void Recorder::charge(int64_t Ledger::*item, int64_t amount) {
  const std::scoped_lock lock(mutex_);
  process_.ledger.*item += amount;
}

Batch Recorder::take_batch(Flush kind) {
  const std::scoped_lock lock(mutex_);
  Batch batch = std::exchange(pending_, {});
  batch.written_ns = RunClock::now();
  batch.begun_ns = std::exchange(flushed_ns_, batch.written_ns);
  batch.contexts = contexts_;
  int64_t& launches_ns = process_.ledger.launches_ns;
  flushed_launches_ns_ += launch_delay_.of(launches_ns - flushed_launches_ns_, batch);
  launches_ns = flushed_launches_ns_;
  batch.process = process_;
  batch.process.ledger.cubin_bytes = cubins_.peak_bytes();
  batch.process.finished = kind == Flush::kLast;
  batch.incidents = incidents_;
  for (const Incident& incident : ongoing_) {
    batch.incidents.emplace_back(incident).end_ns = batch.written_ns;
  }
  return batch;
}

void Recorder::flush(Flush kind) {
  const std::scoped_lock lock(write_mutex_);
  if (closed_) return;
  try {
    const Batch batch = take_batch(kind);
    for (const FunctionId& function : batch.functions) {
      if (const auto bytes = cubins_.take(function.cubin_hash))
        write_cubin(folder_, function.cubin_hash, *bytes);
    }
    part_.append(batch);
  } catch (const std::exception&) {
    closed_ = true;  // a reader stops at the torn record anyway
    throw;
  }
  closed_ = kind == Flush::kLast;
  cubins_.expire(RunClock::now());
}

}  // namespace pcsample
