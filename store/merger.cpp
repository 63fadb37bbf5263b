#include "store/merger.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"

namespace pcsample {
namespace {

int lacks_of(const Code& code, const Function& function) {
  const bool textless = std::ranges::any_of(function.instructions, [&](const Instruction& each) {
    return each.user_frame != kNone &&
           !has_text(code.files[code.frames[each.user_frame].file].state);
  });
  return (textless ? 1 : 0) + (function.sass_problem.empty() ? 0 : 1) +
         (function.line_problem.empty() ? 0 : 2);
}

// Either may be a list already, if it was merged before.
void add_alternative(std::string& scopes, const std::string& scope) {
  const std::string joint = " or ";
  const bool listed = (joint + scopes + joint).find(joint + scope + joint) != std::string::npos;
  if (!scope.empty() && !listed) scopes += (scopes.empty() ? "" : joint) + scope;
}

}  // namespace

void Merger::add(const Profile& profile, const std::string& name) {
  for (const Process& process : profile.processes) {
    if (process.host.empty()) continue;  // its part was never written
    const auto [origin, added] =
        origins_.try_emplace({process.host, process.pid, process.ledger.startup_ns}, name);
    if (!added) {
      throw Error(fmt::format("{} and {} both hold process {} on {}, which would count twice",
                              origin->second, name, process.pid, process.host));
    }
  }
  add_run(profile.run, name);
  add_code(profile.code, writer_.add_profile(profile));
}

void Merger::add_run(const Run& run, const std::string& name) {
  if (!run_) {
    run_ = run;
    first_name_ = name;
  }
  if (run.kernels != run_->kernels || run.excluded_kernels != run_->excluded_kernels) {
    throw Error(
        fmt::format("{} and {} were recorded with different --kernels or "
                    "--exclude-kernels, so their shares cannot be added",
                    first_name_, name));
  }
  run_->started_at = std::min(run_->started_at, run.started_at);
  run_->wall_ns = std::max(run_->wall_ns, run.wall_ns);
  if (run_->exit_status == 0 || !run.exit_status) run_->exit_status = run.exit_status;
  add_alternative(run_->scope, run.scope);
}

Index Merger::file_like(const SourceFile& file) {
  for (auto [known, end] = files_.equal_range(file.path); known != end; ++known) {
    const SourceFile& other = code_.files[known->second];
    if (other.state == file.state && other.text == file.text) return known->second;
  }
  code_.files.push_back(file);
  return files_.emplace(file.path, code_.files.size() - 1)->second;
}

// Where one host lacked nvdisasm or the sources, a function comes from another that had them.
void Merger::add_code(const Code& code, const std::vector<Index>& indexes) {
  std::vector<Index> files(code.files.size(), kNone);
  std::vector<Index> frames(code.frames.size(), kNone);
  const auto copy_stack = [&](Index innermost) {
    std::vector<Index> fresh;
    for (Index i = innermost; i != kNone && frames[i] == kNone; i = code.frames[i].caller) {
      fresh.push_back(i);
    }
    for (; !fresh.empty(); fresh.pop_back()) {
      frames[fresh.back()] = code_.frames.size();
      Frame& frame = code_.frames.emplace_back(code.frames[fresh.back()]);
      if (files[frame.file] == kNone) files[frame.file] = file_like(code.files[frame.file]);
      frame.file = files[frame.file];
      if (frame.caller != kNone) frame.caller = frames[frame.caller];
    }
    return innermost == kNone ? kNone : frames[innermost];
  };

  code_.functions.resize(writer_.functions().size());
  lacks_.resize(code_.functions.size(), INT32_MAX);
  for (size_t i = 0; i < indexes.size(); ++i) {
    const int lacks = lacks_of(code, code.functions[i]);
    if (lacks >= lacks_[indexes[i]]) continue;
    lacks_[indexes[i]] = lacks;
    Function& function = code_.functions[indexes[i]] = code.functions[i];
    for (Instruction& instruction : function.instructions) {
      instruction.frame = copy_stack(instruction.frame);
      instruction.user_frame = copy_stack(instruction.user_frame);
    }
  }
}

}  // namespace pcsample
