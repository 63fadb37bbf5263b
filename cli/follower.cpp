#include "cli/follower.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "base/host.h"
#include "base/parallel.h"
#include "store/compaction.h"
#include "symbolizer/naming.h"
#include "symbolizer/nvdisasm.h"
#include "symbolizer/redaction.h"
#include "symbolizer/symbolizer.h"

namespace pcsample {
namespace {

namespace fs = std::filesystem;

// With fewer, the program and the sampler may need them all.
constexpr size_t kCoresToSpareOne = 4;

const fs::path& cleared(const fs::path& path) {
  fs::remove(path);
  return path;
}

// The second is how WSL reaches its GPU.
bool has_gpu_driver() { return fs::exists("/dev/nvidiactl") || fs::exists("/dev/dxg"); }

}  // namespace

Follower::Follower(fs::path folder, const fs::path& profile)
    : folder_(std::move(folder)),
      settings_(read_settings(folder_)),
      writer_(cleared(profile)),
      disassembler_(code_.functions, [this](uint64_t hash, std::span<const uint32_t> symbols) {
        return run_nvdisasm(read_cubin(folder_, hash), symbols);
      }) {}

void Follower::catch_up() {
  for (const fs::path& path : list_parts(folder_)) {
    if (!parts_.contains(path)) parts_.emplace(path, Part{PartReader(path), writer_.add_process()});
  }
  for (auto& [path, part] : parts_) {
    while (!part.state.finished) {
      const std::optional<Batch> batch = part.reader.next();
      if (!batch) break;
      writer_.fold(part.process, *batch);
      part.state = batch->process;
      latest_ns_ = std::max(latest_ns_, batch->written_ns);
    }
  }
  locate_new_functions();
  writer_.commit();
}

void Follower::compact_parts() {
  for (auto& [path, part] : parts_) {
    if (std::exchange(part.compacted, part.reader.segment()) == part.reader.segment()) continue;
    try {
      compact_part(path, part.compacted);
    } catch (const std::exception&) {
      // The segments stay, and are tried again with the next.
    }
  }
}

// Even on idle cores and at the lowest priority, eight nvdisasm at once slowed PyTorch by a tenth.
void Follower::disassemble_some() {
  if (usable_cores() >= kCoresToSpareOne) disassembler_.advance(Disassembler::Clock::now());
}

void Follower::locate_new_functions() {
  const size_t first = code_.functions.size();
  const std::span<const FunctionId> fresh = std::span(writer_.functions()).subspan(first);
  std::map<uint64_t, std::vector<size_t>> by_cubin;
  for (size_t i = 0; i < fresh.size(); ++i) by_cubin[fresh[i].cubin_hash].push_back(i);

  std::deque<std::string> images;
  std::vector<CubinRequest> requests;
  std::vector<size_t> places;
  for (const auto& [hash, members] : by_cubin) {
    CubinRequest& request = requests.emplace_back();
    request.image = images.emplace_back(read_cubin(folder_, hash));
    if (settings_.withhold_sources) {
      writer_.add_cubin(hash, without_source_text(request.image));
    } else {
      writer_.add_cubin(hash, request.image);
    }
    for (const size_t i : members) request.functions.push_back(fresh[i].mangled_name);
    places.insert(places.end(), members.begin(), members.end());
  }
  const SourceText sources = settings_.withhold_sources ? SourceText::kSkip : SourceText::kRead;
  const std::vector<SassSource> sass_sources =
      locate(requests, sources, code_, settings_.source_folders);

  // They come back cubin by cubin, and the samples know them in order of arrival.
  std::vector<Function> ordered(fresh.size());
  for (size_t i = 0; i < places.size(); ++i) {
    ordered[places[i]] = std::move(code_.functions[first + i]);
  }
  std::move(ordered.begin(), ordered.end(), code_.functions.end() - std::ssize(ordered));
  for (size_t i = 0; i < places.size(); ++i) disassembler_.add(first + places[i], sass_sources[i]);
}

bool Follower::has_live_process() const {
  return std::any_of(parts_.begin(), parts_.end(), [](const auto& entry) {
    const Process& process = entry.second.state;
    // A zombie has a pid, but no program.
    std::error_code gone;
    return !process.finished && process.host == host_name() &&
           !fs::read_symlink(fmt::format("/proc/{}/exe", process.pid), gone).empty();
  });
}

void Follower::finish(Run run) {
  catch_up();
  for (const auto& [path, part] : parts_) {
    if (const uint64_t bytes = part.reader.unread_bytes()) {
      writer_.add_incident(
          {.kind = IncidentKind::kDamagedPart, .process = part.process, .count = bytes});
    }
  }
  if (parts_.empty() && !has_gpu_driver()) {
    writer_.add_incident(
        {.kind = IncidentKind::kCannotSample,
         .detail = "the program did not use CUDA, and this machine has no NVIDIA GPU or driver"});
  }
  run.wall_ns = std::max(run.wall_ns, latest_ns_);
  disassembler_.finish();
  assign_short_names(code_, writer_.traces());
  writer_.finish(run, code_);
}

}  // namespace pcsample
