// The overview's cards. Each needs an analysis that has samples.
#pragma once

#include "analysis/analysis.h"
#include "analysis/causes/explainer.h"
#include "report/page/markup.h"
#include "report/sources.h"

namespace pcsample {

// Empty if there is no advice to give.
Html advice_card(const Analysis& analysis, const Explainer& explainer, Sources& sources);

Html lines_card(const Analysis& analysis, const Explainer& explainer, Sources& sources);
Html kernels_card(const Analysis& analysis);

// Empty if the profile has no time slices.
Html timeline_card(const Analysis& analysis);

// Empty unless several ranks or processes were sampled.
Html workers_card(const Analysis& analysis);

// Empty without a trace. These and the ledger's need no samples.
Html trace_cards(const Analysis& analysis);

Html ledger_cards(const Overhead& overhead);
Html samples_card(const Analysis& analysis);

}  // namespace pcsample
