#include "report/paragraphs.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/words.h"

namespace pcsample {

void show_notices(Screen& screen, std::vector<Notice> notices, Notice::Level level, size_t most) {
  std::erase_if(notices, [level](const Notice& notice) { return notice.level != level; });
  const auto show = [&](std::string_view text) {
    const bool loss = level == Notice::Level::kLoss;
    screen.paragraph(loss ? "Loss" : "Note", text, loss ? Ink::kRed : Ink::kYellow);
  };
  const size_t shown = std::min(most, notices.size());
  for (size_t i = 0; i < shown; ++i) show(notices[i].text);
  if (shown < notices.size()) {
    show(fmt::format("{} more, which `pcsample report` lists.", notices.size() - shown));
  }
}

void show_advice(Screen& screen, const Code& code, std::span<const Advice> ranked) {
  for (const Advice& advice : ranked) {
    screen.paragraph("Advice", fmt::format("{} at {}: up to {} of {}. {} {}", advice.title,
                                           spot_label(code, advice.place, advice.offset),
                                           format_share(advice.of_kernel.value),
                                           code.functions[advice.kernel].short_name,
                                           advice.evidence, advice.remedy));
  }
}

void show_sharper(Screen& screen, const Analysis& analysis, Index kernel) {
  const std::string command = sharpen_command(analysis, kernel);
  if (!command.empty()) screen.line("Sharper", command);
}

}  // namespace pcsample
