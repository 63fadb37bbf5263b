// Each verb's help, and the man page and bash completion that are installed from it.

#include <gmock/gmock.h>

#include <regex>

#include "tests/support/outside_tool.h"

namespace pcsample::test {
namespace {

using Strings = std::vector<std::string>;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;

// The first group of each match.
Strings find_all(const std::string& text, const std::string& pattern) {
  const std::regex regex(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), regex, 1), {}};
}

class Help : public testing::Test {
 protected:
  Help() {
    const Outcome outcome = box.run({CMAKE_COMMAND, "--install", built(""), "--prefix", prefix});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const std::string overview = help_of("record");
    verbs = find_all(overview.substr(0, overview.find("--help")), R"(\n +pcsample \[?([a-z]+))");
    EXPECT_THAT(verbs,
                IsSupersetOf({"record", "report", "annotate", "diff", "overhead", "symbolize"}));
  }

  std::string help_of(const std::string& verb) const { return box.pcsample({verb, "--help"}).out; }
  Strings options_of(const std::string& verb) const {
    return find_all(help_of(verb), R"(\n {1,12}(?:-., *)?(--[a-z-]+))");
  }

  // What bash is offered for the last of `words`.
  Strings complete(const Command& words) const {
    const Outcome outcome = box.run(Command{"bash", "-uc", R"sh(
        source "$0/share/bash-completion/completions/pcsample"
        COMP_WORDS=("$0/bin/pcsample" "$@") COMP_CWORD=$#
        _pcsample "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        printf '%s\n' "${COMPREPLY[@]}")sh",
                                            prefix} +
                                    words);
    EXPECT_THAT(outcome.err, IsEmpty());
    return find_all(outcome.out, "(.+)");
  }

  Sandbox box;
  std::string prefix = box.path("a prefix");
  Strings verbs;
};

TEST_F(Help, EveryVerbHasAnExample) {
  for (const std::string& verb : verbs) {
    EXPECT_THAT(help_of(verb), testing::ContainsRegex("\nExamples?:\n.*pcsample ")) << verb;
  }
}

TEST_F(Help, CompletionOffersEveryVerbAndOption) {
  EXPECT_EQ(complete({""}), verbs);
  EXPECT_EQ(complete({"--"}), options_of("record"));
  for (const std::string& verb : verbs) {
    EXPECT_THAT(options_of(verb), Contains("--help"));
    EXPECT_EQ(complete({verb, "--"}), options_of(verb));
  }
}

TEST_F(Help, CompletionKnowsChoicesAndWhereTheProgramStarts) {
  EXPECT_THAT(complete({"report", "--by", "l"}), ElementsAre("launch", "line"));
  EXPECT_THAT(complete({"report", "--format", "=", "pp"}), ElementsAre("pprof"));
  EXPECT_THAT(complete({"diff", "a.db", "b.db", "--fa"}), ElementsAre("--fail-above"));
  EXPECT_THAT(complete({"-f", "--period", "10", "-k", "regex", ":", "a", "--no-h"}),
              ElementsAre("--no-html"));
  EXPECT_THAT(complete({"--period", "=", "10", "bas"}), Contains("bash"));
  EXPECT_THAT(complete({"--period", "bas"}), IsEmpty());
  EXPECT_THAT(complete({"./app", "--no-h"}), IsEmpty());
  EXPECT_THAT(complete({"overhead", "--", "./app", "--ru"}), IsEmpty());
}

TEST_F(Help, CompletionRunsNothingThatWasTyped) {
  complete({"touch", "ran"});
  complete({"$(touch ran)", "--"});
  complete({"report", "--by", "$(touch ran)"});
  complete({"report\ndiff", "--"});
  EXPECT_THAT(box.files(), ElementsAre("a prefix"));
}

class Typing : public Help {
 protected:
  void SetUp() override { require_program("script", "bsdutils"); }
};

TEST_F(Typing, TabCompletesAWholeCommandInBash) {
  write_file(box.path("recorded.db"), read_file(FIXTURE_DIR "/v1-continuous.db"));
  const Outcome outcome = box.run({"env", "TERM=dumb", "HISTFILE=", "INPUTRC=/dev/null", "script",
                                   "-qec", "bash --norc -i", "/dev/null"},
                                  "PATH=\"$PWD/a prefix/bin:$PATH\"\n"
                                  "source 'a prefix/share/bash-completion/completions/pcsample'\n"
                                  "pcsample repor\treco\t--form\tfol\t\nexit\n");
  EXPECT_THAT(outcome.out, HasSubstr("pointer_chase;pointer_chase.cu:22;[long_scoreboard] "));
}

class Manual : public Help {
 protected:
  void SetUp() override { require_program("man", "man-db"); }
};

TEST_F(Manual, HasEveryVerbsOptionsAndExamplesAndNoWarning) {
  const Outcome man = box.run({"env", "MANWIDTH=400", "LC_ALL=C.UTF-8", "man", "--warnings=w", "-M",
                               prefix + "/share/man", "pcsample"});
  EXPECT_THAT(man.err, IsEmpty());
  for (const std::string& verb : verbs) {
    const size_t begin = man.out.find("\n   pcsample " + verb + "\n");
    ASSERT_NE(begin, std::string::npos) << verb;
    const std::string section =
        man.out.substr(begin, man.out.find("\n   pcsample ", begin + 1) - begin);
    for (const std::string& option : options_of(verb)) EXPECT_THAT(section, HasSubstr(option));
    // Examples must survive being copied, with their hyphens and quotes.
    const std::string help = help_of(verb);
    for (const std::string& example : find_all(help.substr(help.find("\nExample")), "\n +(.+)")) {
      EXPECT_THAT(section, HasSubstr(example));
    }
  }
}

}  // namespace
}  // namespace pcsample::test
