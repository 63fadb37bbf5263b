#include "analysis/views/diagnosis.h"

#include <algorithm>
#include <map>

namespace pcsample {

Diagnosis diagnose(const Code& code, const Explanation& explanation, const LineRow& line) {
  const auto place_at = [&](uint32_t offset) {
    return place_of(code, instruction_at(code.functions[line.kernel], offset));
  };
  const StallCost& main = line.cost.top_stall();
  const double half = main.counts.weighted / 2;

  Diagnosis diagnosis;
  std::map<std::pair<Place, Work>, double> causes;
  for (const Blame& blame : explanation.blames) {
    if (blame.stall != main.stall || place_at(blame.waiter) != line.place) continue;
    const Place place = place_at(blame.cause);
    if ((causes[{place, blame.work}] += blame.counts.weighted) > half) {
      diagnosis.cause = {place, blame.work};
      break;
    }
  }
  const auto advice = std::ranges::find_if(explanation.advice, [&](const Advice& piece) {
    const bool at_cause = diagnosis.cause && piece.place == diagnosis.cause->place;
    return piece.counts.weighted > half && (at_cause || piece.place == line.place);
  });
  if (advice != explanation.advice.end()) {
    const size_t stop = advice->remedy.find(". ");
    diagnosis.remedy = advice->remedy.substr(0, stop == std::string_view::npos ? stop : stop + 1);
  }
  return diagnosis;
}

}  // namespace pcsample
