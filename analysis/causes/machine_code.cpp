#include "analysis/causes/machine_code.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "store/packing.h"
#include "symbolizer/bytes.h"
#include "symbolizer/cubin.h"
#include "symbolizer/elf.h"

namespace pcsample {
namespace {

// These attributes of `.nv.info` hold a symbol's index and a value.
constexpr uint64_t kFrameSize = 0x11;
constexpr uint64_t kStackSize = 0x12;  // with callees
constexpr uint64_t kRegisterCount = 0x2f;
constexpr uint32_t kUnboundedStack = 0xffffffff;  // recursion

// From sm_90 on, a kernel's shared memory section includes the driver's part.
constexpr std::string_view kReservationSymbol = ".nv.reservedSmem.offset0";
constexpr uint64_t kReservedSharedBytes = 1024;

// By function name, without shared memory.
std::unordered_map<std::string_view, Resources> read_attributes(const ElfFile& elf) {
  std::unordered_map<std::string_view, Resources> functions;
  const ElfSection* section = elf.find(".nv.info");
  if (section == nullptr) return functions;
  for (const auto& [attribute, bytes] : attributes_in(*section)) {
    ByteReader record(bytes);
    if (attribute != kFrameSize && attribute != kStackSize && attribute != kRegisterCount) continue;
    const uint64_t symbol = record.fixed(4);
    const auto value = static_cast<uint32_t>(record.fixed(4));
    if (symbol >= elf.symbols().size()) throw Error("an attribute in the cubin has no symbol");
    Resources& resources = functions[elf.symbols()[symbol].name];
    if (attribute == kRegisterCount) {
      resources.registers = value;
    } else if (value != kUnboundedStack) {
      resources.local_bytes = std::max(resources.local_bytes, value);
    }
  }
  return functions;
}

// The layout is the same from sm_75 to sm_121. Scoreboard 7 stands for none.
Control decode_control(std::string_view instruction) {
  const uint64_t bits = reader_at(instruction, 8).fixed(8) >> (105 - 64);
  const auto scoreboards = [](uint64_t mask) -> uint8_t { return mask % (1U << kScoreboards); };
  return {.stall_cycles = static_cast<uint8_t>(bits & 15),
          .until_done = scoreboards(1U << (bits >> 5 & 7)),
          .until_read = scoreboards(1U << (bits >> 8 & 7)),
          .waits = scoreboards(bits >> 11)};
}

class Reader {
 public:
  explicit Reader(const StoredCubin& cubin)
      : elf_(unpack_cubin(cubin)), attributes_(read_attributes(elf_)) {
    const auto& symbols = elf_.symbols();
    if (std::ranges::find(symbols, kReservationSymbol, &ElfSymbol::name) != symbols.end()) {
      reserved_bytes_ = kReservedSharedBytes;
    }
  }

  MachineCode read(const Function& function) const {
    const ElfSection* section = elf_.find(std::string(kCodePrefix) + function.mangled_name);
    if (section == nullptr) return {"the stored cubin has no code of this name"};
    ByteReader code(section->bytes());
    if (code.rest().size() / kInstructionBytes != function.instructions.size()) {
      return {"the stored cubin's code is not as long as the SASS"};
    }
    MachineCode machine{.resources = resources(function.mangled_name)};
    machine.controls.resize(function.instructions.size());
    for (Control& control : machine.controls)
      control = decode_control(code.take(kInstructionBytes));
    return machine;
  }

 private:
  std::optional<Resources> resources(const std::string& name) const {
    const auto known = attributes_.find(name);
    if (known == attributes_.end()) return std::nullopt;
    Resources resources = known->second;
    if (const ElfSection* shared = elf_.find(".nv.shared." + name)) {
      const uint64_t bytes = shared->header.sh_size;
      resources.shared_bytes = bytes >= reserved_bytes_ ? bytes - reserved_bytes_ : bytes;
    }
    return resources;
  }

  ElfFile elf_;
  std::unordered_map<std::string_view, Resources> attributes_;
  uint64_t reserved_bytes_ = 0;
};

}  // namespace

MachineCodes::MachineCodes(const Profile& profile)
    : code_(profile.code), functions_(code_.functions.size()) {
  for (const StoredCubin& cubin : profile.cubins) modules_[cubin.hash].cubin = &cubin;
  for (Index i = 0; i < code_.functions.size(); ++i) {
    modules_[code_.functions[i].cubin_hash].functions.push_back(i);
  }
}

const MachineCode& MachineCodes::of(Index function) const {
  Module& module = modules_.at(code_.functions.at(function).cubin_hash);
  const std::lock_guard lock(module.mutex);
  if (!std::exchange(module.read, true)) read(module);
  return functions_[function];
}

// The image can be far larger than its sampled functions, so those are all read and it is dropped.
void MachineCodes::read(const Module& module) const {
  try {
    if (module.cubin == nullptr) throw Error("the profile does not hold the function's cubin");
    const Reader reader(*module.cubin);
    for (const Index i : module.functions) functions_[i] = reader.read(code_.functions[i]);
  } catch (const Error& error) {
    for (const Index i : module.functions) functions_[i] = {error.what()};
  }
}

}  // namespace pcsample
