// What only a function's cubin tells: its resources, and the scheduling bits that SASS leaves out.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "analysis/causes/explanation.h"
#include "store/profile.h"

namespace pcsample {

// A warp has this many counters of unfinished instructions.
inline constexpr unsigned kScoreboards = 6;

// Scoreboards are given as masks, with bit N for scoreboard N.
struct Control {
  uint8_t stall_cycles = 0;  // before the warp may issue its next instruction
  uint8_t until_done = 0;    // held until this instruction's result is written
  uint8_t until_read = 0;    // held until its operands have been read
  uint8_t waits = 0;         // must be free before it issues
};

struct MachineCode {
  std::string problem;  // why there are no controls, if there are none
  std::optional<Resources> resources;
  std::vector<Control> controls;  // one for each of Function::instructions
};

// Unpacks a profile's cubins, each once, when one of its functions is first asked for.
class MachineCodes {
 public:
  explicit MachineCodes(const Profile& profile);

  // `function` is a position in Code::functions. May be called from several threads at once.
  const MachineCode& of(Index function) const;

 private:
  struct Module {
    const StoredCubin* cubin = nullptr;
    std::vector<Index> functions;
    std::mutex mutex;
    bool read = false;
  };

  void read(const Module& module) const;

  const Code& code_;
  mutable std::map<uint64_t, Module> modules_;  // by hash
  mutable std::vector<MachineCode> functions_;  // each is written once, under its module's mutex
};

}  // namespace pcsample
