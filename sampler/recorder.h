// Gathers all that one process has to tell, and appends it to the process's part.
#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "sampler/clock.h"
#include "sampler/cubin_cache.h"
#include "sampler/launch_cost.h"
#include "store/part.h"
#include "symbolizer/allowlist.h"

namespace pcsample {

// Safe to call from several threads. It calls nothing of CUDA's, so it can be called anywhere.
class Recorder {
 public:
  Recorder(const std::filesystem::path& folder, const Settings& settings);

  const Scope& scope() const { return scope_; }
  CubinCache& cubins() { return cubins_; }

  Index add_context(const Setup& setup);
  Index stall(const std::string& name);

  // Whether the user asked for this kernel. If not, its name is kept to suggest.
  bool selects(const std::string& mangled_name);
  // The same for one launch, whose labels have this verdict. From then on the kernel is selected
  // if any such launch of it was.
  bool selects_launch(std::string_view mangled_name, Verdict labels);
  // Grows when a kernel becomes selected in that way.
  uint64_t selections() const { return selections_; }
  // The index for a function's samples, or kNone if they are to be filtered out. One that a
  // selected kernel has `called` is kept unless it is excluded.
  Index function(uint64_t cubin_hash, const std::string& mangled_name, bool called);
  std::string function_name(Index function);

  // `totals` adds to the context's, and must account for the raw counts of `samples`.
  void add(Index context, const Totals& totals, std::span<const Sample> samples,
           std::span<const Spread> spreads = {});

  void add(const Trace& more);

  void report(Incident incident);
  // In place of any earlier one of its kind.
  void replace(Incident incident);
  // An incident whose end moves with the time, until end_ongoing() for its context.
  void report_ongoing(Incident incident);
  void end_ongoing(Index context);
  // Replaces the context's kUnsampledLaunches incidents, which a later window may yet clear.
  void report_unsampled(Index context, const std::map<std::string, uint64_t>& launches);

  void charge(int64_t Ledger::*item, int64_t amount);

  enum class Flush : uint8_t { kInterim, kLast };
  // Nothing is written after the last, or after a write has failed and thrown.
  void flush(Flush kind);
  bool closed() const { return closed_; }

 private:
  struct Launched {
    Verdict by_name;
    bool selected = false;
  };

  Batch take_batch(Flush kind);

  const std::filesystem::path folder_;
  const Scope scope_;
  const Allowlist allowlist_;
  CubinCache cubins_;

  std::mutex write_mutex_;  // taken before `mutex_`, so that nobody else waits for the disk
  PartWriter part_;
  std::atomic<bool> closed_ = false;

  std::mutex mutex_;
  Process process_;
  std::vector<Context> contexts_;
  std::vector<Incident> incidents_;
  std::vector<Incident> ongoing_;
  std::vector<std::string> stalls_;
  std::vector<std::string> function_names_;
  std::unordered_set<std::string> skipped_;
  std::map<std::string, Launched, std::less<>> launched_;
  std::atomic<uint64_t> selections_ = 0;
  Batch pending_;
  int64_t flushed_ns_;
  int64_t flushed_launches_ns_ = 0;
  LaunchDelay launch_delay_;
};

// Charges its lifetime to one item of the ledger.
class Charge {
 public:
  Charge(Recorder& recorder, int64_t Ledger::*item, int64_t since_ns = RunClock::now())
      : recorder_(recorder), item_(item), since_ns_(since_ns) {}
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { recorder_.charge(item_, RunClock::now() - since_ns_); }

 private:
  Recorder& recorder_;
  int64_t Ledger::*item_;
  int64_t since_ns_;
};

}  // namespace pcsample
