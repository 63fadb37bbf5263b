// The page as a file. The tests that open it in a browser are beside this one.
#include <gmock/gmock.h>

#include "store/profile_reader.h"
#include "tests/report/rendering.h"

namespace pcsample {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string page_of(const Profile& profile) { return render(profile, {Format::kHtml}); }

Profile demo_profile() { return read_profile(PCSAMPLE_FIXTURES "/v1-continuous.db"); }

std::string overview_text(std::string_view html) {
  html = html.substr(0, html.find("</main>"));
  std::string text;
  bool in_tag = false;
  for (const char byte : html.substr(html.find("<main"))) {
    if (!in_tag && byte != '<') text += byte;
    in_tag = byte == '<' || (in_tag && byte != '>');
  }
  return text;
}

TEST(Page, ShowsTheRankingsWithoutScripts) {
  EXPECT_THAT(
      overview_text(page_of(small_profile())),
      AllOf(HasSubstr("90.0%"), HasSubstr("70.0%"), HasSubstr("app.cu:2gather"),
            HasSubstr("__ldg(p);"), HasSubstr("85.7% of its samples are waiting for global memory"),
            HasSubstr("10 (1,024 cycles)"), HasSubstr("added to the run20.0 ms")));
}

TEST(Page, HoldsNoHostileMarkup) {
  EXPECT_THAT(page_of(hostile_profile()), AllOf(HasSubstr("&#60;img src=x&#62;"),
                                                Not(HasSubstr("<img")), Not(HasSubstr("\x1b"))));
}

TEST(Page, IsTheSameHoweverSamplesWereStored) {
  Profile reversed = demo_profile();
  std::ranges::reverse(reversed.samples);
  EXPECT_TRUE(page_of(reversed) == page_of(demo_profile()));
}

TEST(Page, OfTheDemoIsSmall) { EXPECT_LT(page_of(demo_profile()).size(), 500'000); }

}  // namespace
}  // namespace pcsample
