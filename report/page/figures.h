// The small pieces that the overview's cards are made of, and the facts that the kernel view
// shares.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/causes/explanation.h"
#include "analysis/confidence.h"
#include "report/page/markup.h"

namespace pcsample {

struct Fact {
  std::string_view label;
  std::string value;
  std::string_view meaning;
};

// SM time, issue utilization and warp instructions.
std::vector<Fact> kernel_facts(const KernelRow& row);
std::vector<Fact> resource_facts(const Resources& resources);

// `kind` is its class, and `note` stands beside the title.
Html card(std::string_view kind, std::string_view title, std::string_view note, const Html& body);

// The share in figures, over its 95% interval.
Html share_figure(const Share& share);

// Its segments are the stall families of `cost`, and its whisker is the interval of `share`.
// `longest` is the share that fills it.
Html stall_bar(const Profile& profile, const Cost& cost, const Share& share, double longest);

}  // namespace pcsample
