// Collection in windows: Start and Stop around chosen launches, weighted to the whole run.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "sampler/collector.h"
#include "sampler/estimate.h"
#include "sampler/pacer.h"

namespace pcsample {

// A window opens before its launch, and closes before the next launch or when the GPU is found
// idle. Either edge is taken only in quiet. If none comes in time, the window is not opened, or it
// stays open and later launches count into it.
class Windows : public Collector {
 public:
  Windows(CUcontext context, const Setup& setup, Recorder& recorder, Gate& gate, double budget);

  void tick() override;
  void settle() override;
  void destroy() override;
  void exit() override;

  void launch(const Launch& launch) override;
  void begin_capture() override;
  void destroy_graph(const void* graph) override;
  void unload_module() override { ++unloads_; }

 private:
  // What is launched: a kernel, or an executable graph, whose kernels are not known.
  struct Unit {
    std::string name;  // empty for a graph
    bool selected = true;
    uint64_t unloads = 0;  // that the handle is known to have outlived
    Pacer::Account account;
    Estimate estimate;
  };
  struct Window {
    int64_t opened_ns = 0;
    int64_t cost_ns = 0;
    std::map<const void*, uint64_t> launches;  // by unit
  };
  // Holding one of these means that edges are safe.
  using Quiet = std::optional<Gate::Closure>;

  Unit& unit_of(const Launch& launch);
  void retire(const void* handle);
  bool await_quiet(Quiet& quiet);
  void open();
  void close();
  void learn(const Window& window, const SampledContext::Haul& haul);
  void give_up_on(const Window& window);
  void publish();

  Pacer pacer_;
  std::unordered_map<const void*, Unit> units_;
  std::optional<Window> window_;
  uint32_t next_period_ = 0;  // after an overflow
  uint64_t unloads_ = 0;
  std::vector<Sample> estimated_;                      // not yet published
  std::map<std::string, uint64_t> retired_unsampled_;  // launches, by name
};

}  // namespace pcsample
