// The page's first screen, as plain HTML that needs no script.
#pragma once

#include "analysis/analysis.h"
#include "analysis/causes/explainer.h"
#include "report/page/markup.h"
#include "report/sources.h"

namespace pcsample {

// Stays above every view. Empty for a profile that lost nothing.
Html loss_banner(const Analysis& analysis);

Html overview(const Analysis& analysis, const Explainer& explainer, Sources& sources);

}  // namespace pcsample
