#include "report/page/figures.h"

#include "analysis/stalls.h"
#include "report/text.h"
#include "report/words.h"

namespace pcsample {

std::vector<Fact> kernel_facts(const KernelRow& row) {
  return {{"SM time", describe_sm_time(row.sm_ns), "Summed over SMs, at the GPU's rated clock"},
          {"Issuing", format_share(row.issuing.utilization),
           "Issue utilization: the share of its schedulers' cycles that issued an instruction"},
          {"Warp instr.", describe_instructions(row.issuing),
           "Warp instructions executed, estimated from the samples"}};
}

std::vector<Fact> resource_facts(const Resources& resources) {
  const auto bytes = [](uint64_t count) { return format_count(static_cast<double>(count)) + " B"; };
  return {{"Registers", format_count(resources.registers), "Of each thread"},
          {"Shared", bytes(resources.shared_bytes),
           "Shared memory of each block, without what is sized at launch"},
          {"Local", bytes(resources.local_bytes),
           "Local memory of each thread: its stack, with spills and arrays"}};
}

Html card(std::string_view kind, std::string_view title, std::string_view note, const Html& body) {
  return markup(
      "<section class='card {}'><header><h2>{}</h2><p class=aside>{}</p></header>{}</section>\n",
      kind, title, note, body);
}

Html share_figure(const Share& share) {
  const auto bare = [](double end, std::string_view least) {
    const std::string text = format_share(end);
    return text.starts_with('<') ? std::string(least) : text.substr(0, text.find('%'));
  };
  return markup("<span class=share title='95% interval{}'><b>{}</b><small>{}–{}</small></span>",
                share.weak ? "; too few samples to trust" : "", format_share(share.value),
                bare(share.low, "0.0"), bare(share.high, "0.1"));
}

Html stall_bar(const Profile& profile, const Cost& cost, const Share& share, double longest) {
  const FamilyWeights weights = weigh_families(cost, profile.stalls);
  Html segments;
  for (size_t family = 0; family < weights.size(); ++family) {
    if (weights[family] == 0) continue;
    const double part = pcsample::share({.weighted = weights[family]}, cost.counts);
    segments += markup("<i class=family-{} style='width:{:.2f}%' title='{} {}'></i>", family,
                       100 * part, kFamilyNames[family], format_share(part));
  }
  const double scale = longest > 0 ? 100 / longest : 0;
  return markup(
      "<span class=gauge><span class=bar style='width:{:.2f}%'>{}</span>"
      "<span class=whisker style='left:{:.2f}%;width:{:.2f}%'></span></span>",
      scale * share.value, segments, scale * share.low, scale * (share.high - share.low));
}

}  // namespace pcsample
