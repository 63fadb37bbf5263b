// Readable names, and the allowlist that matches them.
#include "symbolizer/names.h"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>

#include "base/files.h"
#include "symbolizer/allowlist.h"
#include "tests/symbolizer/fails_with.h"

namespace pcsample {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Strings = std::vector<std::string>;

const char* const kScale = "_ZN2ns5scaleIfEEvPT_i";  // void ns::scale<float>(float*, int)

bool selects(const std::string& list, const std::string& mangled) {
  return Allowlist(parse_kernel_lists(Strings{list}), {}).selects(mangled);
}

std::string identifier(const std::string& name) { return std::to_string(name.size()) + name; }

std::string repeat(const std::string& text, size_t total_bytes) {
  std::string repeated;
  while (repeated.size() < total_bytes) repeated += text;
  return repeated;
}

TEST(NameForms, OfATemplate) {
  const NameForms forms = name_forms(kScale);
  EXPECT_EQ(forms.bare, "scale");
  EXPECT_EQ(forms.qualified, "ns::scale");
  EXPECT_EQ(forms.templated, "ns::scale<float>");
  EXPECT_EQ(forms.full, "void ns::scale<float>(float*, int)");
}

TEST(NameForms, WhatCannotBeDemangledIsItself) {
  for (const char* name : {"", "saxpy", "_Z", "_Z99short", "__nv_static_99_x", "$1"}) {
    const NameForms forms = name_forms(name);
    EXPECT_THAT((Strings{forms.bare, forms.qualified, forms.templated, forms.full}), Each(name));
  }
}

TEST(NameForms, ANameThatStandsForEndlessTextStaysMangled) {
  // Each argument is a pair of the one before.
  const auto doubling = [](int times) {
    std::string name = "_Z1kI1PIiiE";
    for (int i = 1; i <= times; ++i) {
      name += fmt::format("S0_IS{0}_S{0}_E", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i]);
    }
    return name + "Evv";
  };
  EXPECT_GT(name_forms(doubling(12)).full.size(), 1 << 16);
  EXPECT_EQ(name_forms(doubling(35)).full, doubling(35));

  // Each parameter list is expanded once for each of the pack's ten types.
  const auto expanding = [](int times) {
    std::string name = "_Z1kIJiiiiiiiiiiEEv";
    for (int i = 0; i < times; ++i) name += "DpFvT_";
    return name + std::string(times, 'E');
  };
  EXPECT_EQ(name_forms(expanding(2)).bare, "k");
  EXPECT_EQ(name_forms(expanding(12)).full, expanding(12));
}

TEST(BriefName, AnOperatorKeepsItsClass) {
  EXPECT_EQ(brief_name("_ZNK2ns3SumIfEclEf"), "Sum::operator()");
  EXPECT_EQ(brief_name("_ZZ6launchPiENKUljE_clEj"), "'lambda'::operator()");
  EXPECT_EQ(brief_name("_Z8outlinedPKf$5"), "outlined");
}

TEST(CalleeNames, ShowOnlyTheOwnersThatTellNamesakesApart) {
  const auto names_of = [](const std::vector<std::string_view>& mangled) {
    const CalleeNames::Names found = CalleeNames().among(mangled);
    Strings names(mangled.size());
    std::ranges::transform(mangled, names.begin(), [&](auto name) { return found.at(name); });
    return names;
  };
  EXPECT_THAT(names_of({"_ZN2ns1A1fEv", "_ZN2ns1B1fEv", "_Z1fv", "_ZN2ns1A1gEv"}),
              ElementsAre("A::f", "B::f", "f", "g"));
  EXPECT_THAT(names_of({"_ZN2ns1a6detail1fEv", "_ZN2ns1b6detail1fEv"}),
              ElementsAre("a::detail::f", "b::detail::f"));
  EXPECT_THAT(names_of({"_ZN1a3SumclEv", "_ZN1b3SumclEv", "_ZN1b3MaxclEv"}),
              ElementsAre("a::Sum::operator()", "b::Sum::operator()", "Max::operator()"));
  EXPECT_THAT(names_of({"_ZN1AIiE1fEv", "_ZN1AIfE1fEv", "_ZN1AIfE1fEi"}),
              ElementsAre("f", "f", "f"));
}

TEST(ShortNames, GrowOnlyAsNeeded) {
  EXPECT_THAT(short_names(Strings{kScale, "saxpy"}), ElementsAre("scale", "saxpy"));
  EXPECT_THAT(short_names(Strings{kScale, "_ZN2ns5scaleIdEEvPT_i"}),
              ElementsAre("scale<float>", "scale<double>"));
  EXPECT_THAT(short_names(Strings{"_ZN1a1kIiEEvv", "_ZN1a1kIfEEvv", "_ZN1b1kIiEEvv"}),
              ElementsAre("a::k<int>", "a::k<float>", "b::k"));
  EXPECT_THAT(short_names(Strings{"_ZN1AIiE1kEv", "_ZN1AIfE1kEv"}),
              ElementsAre("A<int>::k", "A<float>::k"));
  EXPECT_THAT(short_names(Strings{"_Z1kPf", "_Z1kPd"}), ElementsAre("k(float*)", "k(double*)"));
  EXPECT_THAT(short_names(Strings{"k", "k", "k#1"}), ElementsAre("k#2", "k#3", "k#1"));
}

TEST(ShortNames, LongArgumentsShowWhereTheyDiffer) {
  const std::string policy = identifier(std::string(60, 'p'));
  const auto tile = [&](const std::string& rows, const std::string& columns) {
    return "_Z1kI" + policy + "Li" + rows + "E" + policy + "Li" + columns + "EEvv";
  };
  EXPECT_THAT(short_names(Strings{tile("128", "32"), tile("128", "64"), tile("1", "32")}),
              ElementsAre("k<...128...32...>", "k<...128...64...>", "k<...1...>"));
}

TEST(ShortNames, LongArgumentsShowNamesAndNotTheirNamespaces) {
  const auto apply = [](const std::string& type) {
    return "_Z1kI" + type + identifier(std::string(60, 'p')) + "Evv";
  };
  const Strings names = {apply("N2at6native3AddE"), apply("N2at12_GLOBAL__N_15ClampE"),
                         apply("N2at6native3MulE"), apply("N3c103MulE")};
  EXPECT_THAT(short_names(names),
              ElementsAre("k<...Add...>", "k<...Clamp...>", "k<...at...>", "k<...c10...>"));
}

TEST(ShortNames, ALongLibraryNameKeepsItsTileSize) {
  const auto gemm = [](const std::string& tile) {
    return "sm80_xmma_gemm_f32f32_f32f32_f32_tn_n_tilesize" + tile +
           "_stage3_warpsize2x2x1_ffma_aligna4_alignc4_execute_kernel__5x_cublas";
  };
  EXPECT_THAT(short_names(Strings{gemm("128x128x8"), gemm("128x64x8")}),
              ElementsAre(HasSubstr("128x128x8"), HasSubstr("128x64x8")));
}

// Pairs of names of about `bytes` that differ in a closing `Left` or `Right`.
std::vector<Strings> long_pairs(size_t bytes) {
  std::vector<Strings> pairs(5);
  for (const std::string end : {"Left", "Right"}) {
    const std::string word = std::string(bytes, 'a') + end;
    const std::string opened = repeat("1WI", bytes * 3 / 4);
    pairs[0].push_back(word);
    pairs[1].push_back("_Z" + identifier(word) + "v");
    pairs[2].push_back("_Z1kI" + std::string(bytes, 'i') + identifier(end) + "Evv");
    pairs[3].push_back("_Z1kI" + opened + identifier(end) + std::string(opened.size() / 3, 'E') +
                       "Evv");
    pairs[4].push_back("_Z1k" + std::string(bytes, 'P') + identifier(end));
  }
  return pairs;
}

void check_long_names(size_t bytes) {
  for (const Strings& pair : long_pairs(bytes)) {
    const Strings names = short_names(pair);
    EXPECT_THAT(names, Each(testing::SizeIs(testing::Le(100))));
    EXPECT_THAT(names, ElementsAre(HasSubstr("Left"), HasSubstr("Right")));
    for (const std::string& list :
         {std::string("*Left*"), std::string("regex:\\w*.+Left"), pair[0]}) {
      EXPECT_TRUE(selects(list, pair[0]));
      EXPECT_FALSE(selects(list, pair[1]));
    }
  }
}

TEST(LongNames, AreToldApartAndMatchedOnASmallStack) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::max<size_t>(PTHREAD_STACK_MIN, 32 << 10));
  const auto check = [](void*) -> void* {
    for (const size_t kibibytes : {2, 10, 512}) check_long_names(kibibytes << 10);
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, check, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(Allowlist, MatchesEveryFormOfAName) {
  for (const char* entry :
       {kScale, "scale", "ns::scale", "scale<float>", "ns::scale<float>", "scale(float*,int)",
        "ns::scale<float>(float*, int)", "void ns::scale< float >( float * , int )", "sc?le",
        "ns::*", "scale<*>", "scale(float*, *)", "regex:cal", "regex:^scale$", "regex:(?i)SCALE"}) {
    EXPECT_TRUE(selects(entry, kScale)) << entry;
  }
  for (const char* entry : {"scal", "cale", "other::scale", "scale<double>", "scale(float*)",
                            "scale?", "[s]cale", "regex:^cale"}) {
    EXPECT_FALSE(selects(entry, kScale)) << entry;
  }
}

TEST(Allowlist, MatchesNamesThatTheCompilerDecorates) {
  EXPECT_TRUE(
      selects("ns::hidden", "_ZN2ns43_GLOBAL__N__6e888921_10_planted_cu_17d7c5ae6hiddenEPi"));
  EXPECT_TRUE(selects("local(int*)", "__nv_static_32__6e888921_10_planted_cu_17d7c5ae__Z5localPi"));
  EXPECT_TRUE(selects("apply", "_Z5applyIZ6launchPiEUljE_EvT_"));
  EXPECT_TRUE(selects("Row::operator[]", "_ZN3RowixEi"));
}

TEST(Allowlist, ExclusionWins) {
  const Allowlist some(Strings{"s*"}, Strings{"scale"});
  EXPECT_TRUE(some.selects("saxpy"));
  EXPECT_FALSE(some.selects(kScale));
  EXPECT_FALSE(some.selects("gemm"));
  EXPECT_TRUE(Allowlist({}, Strings{"scale"}).selects("gemm"));
  EXPECT_TRUE(Allowlist({}, {}).selects("gemm"));
}

TEST(Allowlist, RegexRepeatsKeepTheirMeaning) {
  for (const char* entry : {"regex:^a+b{2,}[+c]+\\++\\d+?$", "regex:^(a|b)+\\x{63}+\\Q++\\E1",
                            "regex:zzz|a{2}b", "regex:(?<first>a)[[:alpha:]]{3,}"}) {
    EXPECT_TRUE(selects(entry, "aabbc++12")) << entry;
    EXPECT_FALSE(selects(entry, "abc")) << entry;
  }
}

TEST(Allowlist, RefusesRegexesThatItCannotRun) {
  const auto using_regex = [](const std::string& text) {
    return [text] { return Allowlist(Strings{"regex:" + text}, {}); };
  };
  EXPECT_THAT(using_regex("(a"), fails_with("regex:(a: missing closing parenthesis"));
  EXPECT_THAT(using_regex("(a)\\1"), fails_with("back-references"));
  EXPECT_THAT(using_regex("^(?!a)"), fails_with("--exclude-kernels"));
  EXPECT_THAT(using_regex("(a(?1)?)"), fails_with("recursion"));
  EXPECT_THAT(using_regex(""), fails_with("empty"));
}

TEST(KernelLists, SplitAtCommasOutsideBrackets) {
  EXPECT_THAT(
      parse_kernel_lists(Strings{"a, b<1,2>(int, int),", "regex:x{1,2}[,(]\\(,regex:k<1,z"}),
      ElementsAre("a", "b<1,2>(int, int)", "regex:x{1,2}[,(]\\(", "regex:k<1", "z"));
  EXPECT_THAT([] { parse_kernel_lists(Strings{"a", " , "}); }, fails_with("empty"));
}

TEST(KernelLists, ReadFiles) {
  const TempDir folder;
  const std::string path = folder.path() / "kernels.txt";
  const auto parse = [&] { return parse_kernel_lists(Strings{"first,@" + path}); };
  EXPECT_THAT(parse, fails_with("cannot read " + path));
  write_file(path, "\xEF\xBB\xBFscale\r\n\r\n  k<1, 2> \t\r\nlast");
  EXPECT_THAT(parse(), ElementsAre("first", "scale", "k<1, 2>", "last"));
  write_file(path, std::string("\xFF\xFEk\0\n\0", 6));
  EXPECT_THAT(parse, fails_with("UTF-16"));
  write_file(path, "\xEF\xBB\xBF \r\n");
  EXPECT_THAT(parse, fails_with("is empty"));
}

TEST(NearestNames, PutTheLikelyMeaningFirst) {
  const Strings seen = {"gemm", kScale, "reduce_rows", "reduce_rows", "saxpy"};
  EXPECT_THAT(nearest_names("Scael", seen, 1), ElementsAre("scale"));
  EXPECT_THAT(nearest_names("reduse*", seen, 1), ElementsAre("reduce_rows"));
  EXPECT_THAT(nearest_names("x", seen, 10), testing::SizeIs(4));
}

}  // namespace
}  // namespace pcsample
