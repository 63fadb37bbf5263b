// pcsample doctor: says whether sampling will work here, and if not, what to do.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>

#include "cli/console.h"
#include "cli/host_checks.h"
#include "cli/launcher.h"
#include "cli/options.h"
#include "report/screen.h"
#include "symbolizer/nvdisasm.h"

namespace pcsample {
namespace {

using State = Finding::State;

constexpr const char* kExamples = R"(Examples:
  pcsample doctor
  srun --gpus 1 pcsample doctor)";

bool has_fault(const std::vector<Finding>& findings) {
  return std::ranges::count(findings, State::kFault, &Finding::state) > 0;
}

Finding check_nvdisasm() try {
  return {State::kSound, "nvdisasm", find_nvdisasm()};
} catch (const Error& error) {
  return {State::kDoubt, "nvdisasm", fmt::format("Reports will lack SASS: {}.", error.what())};
}

void judge(const Profile& profile, std::vector<Finding>& findings) {
  const int status = profile.run.exit_status.value();
  if (status != 0) {
    findings.push_back(
        {State::kFault, "Trial",
         fmt::format(
             "The trial program {}. Check the GPU with nvidia-smi.",
             status == 128 + SIGALRM ? "hung" : fmt::format("ended with status {}", status))});
    return;
  }
  for (const Notice& notice : assess(profile).notices) {
    if (notice.level == Notice::Level::kLoss)
      findings.push_back({State::kFault, "Trial", notice.text});
  }
  const bool explained = has_fault(findings);
  for (const auto& [process, setup, totals] : profile.contexts) {
    if (totals.observed > 0) {
      findings.push_back(
          {State::kSound, "Trial",
           fmt::format("GPU {} gave {:.0f} samples", setup.device, totals.observed)});
    } else if (!explained) {
      findings.push_back(
          {State::kFault, "Trial", fmt::format("GPU {} gave no samples.", setup.device)});
    }
  }
  if (profile.contexts.empty() && !explained) {
    findings.push_back({State::kFault, "Trial",
                        "The driver did not load the sampler. Check that it can read " +
                            private_file("libpcsample_sampler.so").string() + "."});
  }
}

std::vector<Finding> examine() {
  const TempDir scratch;
  const std::string told = scratch.path() / "findings";
  const Profile profile =
      record_in_scratch(std::vector<std::string>{private_file("pcsample_trial"), told}, {});
  std::vector<Finding> findings;
  std::ifstream in(told);
  for (std::string topic, text; std::getline(in, topic, '\t') && std::getline(in, text);) {
    findings.push_back({static_cast<State>(topic.at(0)), topic.substr(1), text});
  }
  const bool no_driver = !findings.empty() && findings.front().state == State::kFault;
  if (!no_driver) std::ranges::move(check_host(), std::back_inserter(findings));
  findings.push_back(check_nvdisasm());
  if (!no_driver) judge(profile, findings);
  return findings;
}

}  // namespace

int doctor_verb(Words words) {
  CLI::App app("Checks that sampling will work here, by trying it on each GPU. It changes nothing.",
               "pcsample doctor");
  app.footer(kExamples);
  if (!parse(app, words)) return 0;

  const std::vector<Finding> findings = examine();
  Screen screen(std::cout, terminal_of(STDOUT_FILENO));
  for (const auto& [state, topic, text] : findings) {
    if (state == State::kSound) {
      screen.paragraph(topic, "ok: " + text);
    } else if (state == State::kDoubt) {
      screen.paragraph(topic, "note: " + text, Ink::kYellow);
    } else {
      screen.paragraph(topic, "FAULT: " + text, Ink::kRed);
    }
  }
  const bool faulty = has_fault(findings);
  screen.paragraph("Verdict",
                   faulty ? "Sampling will fail where a fault is shown." : "Sampling works.");
  return faulty ? 1 : 0;
}

}  // namespace pcsample
