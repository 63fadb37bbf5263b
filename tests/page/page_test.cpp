#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>

#include "base/files.h"
#include "tests/report/rendering.h"

namespace pcsample {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string page_of(const Profile& profile) { return render(profile, {Format::kHtml}); }

// From the first `begin` to the next `end`; empty if there is no `begin`.
std::string between(const std::string& text, std::string_view begin, std::string_view end) {
  const size_t first = std::min(text.find(begin), text.size());
  return text.substr(first, text.find(end, first) - first);
}

std::string without_tags(std::string_view html) {
  std::string text;
  bool in_tag = false;
  for (const char byte : html) {
    if (!in_tag && byte != '<') text += byte;
    in_tag = byte == '<' || (in_tag && byte != '>');
  }
  return text;
}

TEST(Page, ShowsTheRankingsWithoutScripts) {
  EXPECT_THAT(without_tags(between(page_of(small_profile()), "<main", "</main>")),
              AllOf(HasSubstr("90.0%gather"), HasSubstr("70.0%app.cu:2"), HasSubstr("__ldg(p);"),
                    HasSubstr("85.7% of its samples are waiting for global memory"),
                    HasSubstr("10 (1,024 cycles)"), HasSubstr("added to the run20.0 ms")));
}

TEST(Page, ForbidsRequests) {
  EXPECT_THAT(page_of(small_profile()), HasSubstr("default-src 'none'"));
}

TEST(Page, IsTheSameHoweverSamplesWereStored) {
  Profile reversed = small_profile();
  std::ranges::reverse(reversed.samples);
  EXPECT_TRUE(page_of(reversed) == page_of(small_profile()));
}

class Browser : public testing::Test {
 protected:
  void SetUp() override {
    if (std::system("command -v chromium >/dev/null") != 0) GTEST_SKIP() << "no chromium on PATH";
  }

  // The document once its script has settled.
  std::string open(const Profile& profile, std::string_view fragment) const {
    write_file(folder_.path() / "page.html", page_of(profile));
    const std::string command = fmt::format(
        "cd '{}' && chromium --headless --disable-gpu --disable-quic --no-first-run "
        "--disable-background-networking --disable-component-update --disable-sync {} "
        "--user-data-dir=browser --window-size=1280,800 --virtual-time-budget=10000 "
        "--dump-dom \"file://$PWD/page.html#{}\" >dom 2>log",
        folder_.path().string(), geteuid() == 0 ? "--no-sandbox" : "", fragment);
    EXPECT_EQ(std::system(command.c_str()), 0) << read_file(folder_.path() / "log");
    return read_file(folder_.path() / "dom");
  }

  static std::string row(const std::string& dom, std::string_view state) {
    return without_tags(between(dom, fmt::format("<div class=\"row {}\"", state), "</div>"));
  }

 private:
  TempDir folder_;
};

TEST_F(Browser, OpensAKernelOnItsHottestLineBesideItsSass) {
  const std::string dom = open(small_profile(), "kernel=1");
  EXPECT_THAT(row(dom, "selected"), AllOf(HasSubstr("77.8%"), HasSubstr("return __ldg(p);")));
  EXPECT_THAT(row(dom, "linked"), HasSubstr("0x0010LDG.E.CONSTANT R0, [R2]"));
  EXPECT_THAT(without_tags(between(dom, "<footer", "</footer>")),
              AllOf(HasSubstr("70.0% of the run"), HasSubstr("long_scoreboard85.7%600300"),
                    HasSubstr("intrinsics.hpp:77__ldg"), HasSubstr("app.cu:5")));
}

TEST_F(Browser, DrawsOnlyTheRowsAroundALinkedInstruction) {
  Profile profile = small_profile();
  profile.code.functions[0].instructions.resize(20'000, {"NOP"});
  const std::string dom = open(profile, "kernel=0&offset=160000");
  EXPECT_THAT(row(dom, "selected"), HasSubstr("0x27100NOP"));
  EXPECT_THAT(between(dom, "<main class", "</main>"),
              AllOf(HasSubstr("add -lineinfo"), Not(HasSubstr("EXIT"))));
}

TEST_F(Browser, KeepsHostileTextAsText) {
  const std::string dom = open(hostile_profile(), "kernel=1");
  const auto as_text = HasSubstr("=&lt;/script&gt;&lt;img src=x&gt;");
  EXPECT_THAT(row(dom, "selected"), as_text);
  EXPECT_THAT(between(dom, "<h1", "</h1>"), as_text);
  EXPECT_THAT(between(dom, "<main id", "</main>"), as_text);
  // An element's attribute would be written back in quotes.
  EXPECT_EQ(dom.find("<img src=\"x\""), dom.npos);
}

}  // namespace
}  // namespace pcsample
