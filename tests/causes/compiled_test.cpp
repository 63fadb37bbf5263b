// Resources, control flow and causes in the code that nvcc makes of fixtures/.

#include <regex>
#include <set>

#include "analysis/causes/strides.h"
#include "tests/causes/placed.h"

namespace pcsample::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Compiled : public testing::Test {
 protected:
  void open(const std::string& cubin, const std::string& name) {
    if (profile.cubins.empty()) profile = compiled_profile(cubin);
    kernel = kernel_named(profile, name);
    profile.samples.clear();
  }

  const Function& function() const { return profile.code.functions[kernel]; }
  Operation operation(Index at) const { return parse_operation(function().instructions[at].sass); }
  std::string line(Index at) const {
    return text_at(profile, place_of(profile.code, function().instructions[at]));
  }
  std::vector<Index> all(const std::string& mnemonic) const {
    std::vector<Index> found;
    for (Index at = 0; at < function().instructions.size(); ++at) {
      if (operation(at).mnemonic.starts_with(mnemonic)) found.push_back(at);
    }
    return found;
  }
  Explanation explain() const { return explain_placed(profile, kernel); }

  // What a stall that is placed at the instruction is blamed on, costliest first.
  std::vector<Index> causes(Index waiter, const std::string& reason) {
    profile.samples.clear();
    place(profile, kernel, waiter, reason, 1000);
    std::vector<Index> found;
    for (const Blame& blame : explain().blames) found.push_back(blame.cause / kInstructionBytes);
    return found;
  }

  Profile profile;
  Index kernel = 0;
};

class Shapes : public Compiled, public testing::WithParamInterface<std::string> {
 protected:
  void open(const std::string& name) { Compiled::open("shapes." + GetParam(), name); }
};
INSTANTIATE_TEST_SUITE_P(Causes, Shapes, testing::Values("sm_75", "sm_90", "sm_120"));

class Encodings : public Shapes {};
INSTANTIATE_TEST_SUITE_P(Causes, Encodings,
                         testing::Values("sm_75", "sm_80", "sm_90", "sm_100", "sm_120"));

TEST_P(Encodings, ResourcesAreWhatPtxasReports) {
  const std::string log = read_file(CUBIN_DIR "/shapes." + GetParam() + ".log");
  for (const std::string name : {"nested", "calling", "roomy"}) {
    open(name);
    std::smatch said;
    const std::regex report("for " + name +
                            R"(\s+(\d+) bytes stack.*\n.*Used (\d+) registers(.*))");
    ASSERT_TRUE(std::regex_search(log, said, report)) << log;
    const std::string rest = said[3];
    std::smatch shared;
    std::regex_search(rest, shared, std::regex(R"((\d+) bytes smem)"));
    const Resources resources = explain().resources.value();
    EXPECT_EQ(resources.local_bytes, std::stoul(said[1]));
    EXPECT_EQ(resources.registers, std::stoul(said[2]));
    EXPECT_EQ(resources.shared_bytes, shared.empty() ? 0 : std::stoul(shared[1]));
    EXPECT_EQ(resources.local_bytes > 0 && resources.shared_bytes > 0, name == "roomy");
  }
}

// With a bit out of place, waits would have no setter, or loads no waiter.
TEST_P(Encodings, EveryLoadIsTheCauseOfSomeWait) {
  for (const std::string name : {"nested", "prefetched", "switched", "calling", "roomy"}) {
    open(name);
    for (Index at = 0; at < function().instructions.size(); ++at) {
      place(profile, kernel, at, "long_scoreboard", 100);
    }
    std::set<Index> blamed;
    for (const Blame& blame : explain().blames) {
      blamed.insert(blame.cause / kInstructionBytes);
      EXPECT_NE(blame.work, Work::kControl);
    }
    EXPECT_THAT(blamed, testing::IsSupersetOf(all("LDG"))) << name;
  }
}

TEST_P(Shapes, LoopsNestAndIncludeTheirInnerCost) {
  open("nested");
  place(profile, kernel, all("LDG").at(0), "selected", 90);
  place(profile, kernel, all("STG").back(), "selected", 9);
  place(profile, kernel, 0, "selected", 1);
  const std::vector<Loop> loops = explain().loops;
  const auto inner = std::ranges::find(loops, 1, &Loop::depth);
  ASSERT_NE(inner, loops.end());
  const Loop& outer = loops.at(inner->parent);
  EXPECT_GT(inner->place.line, outer.place.line);
  EXPECT_THAT(text_at(profile, outer.place), HasSubstr("// outer loop"));
  EXPECT_EQ(inner->cost.counts.raw, 90);
  EXPECT_EQ(outer.cost.counts.raw, 99);
  EXPECT_TRUE(outer.first < inner->first && inner->last < outer.last);
}

TEST_P(Shapes, AWaitIsTracedOverTheBackEdgeAndIntoTheLoop) {
  open("prefetched");
  const std::vector<Index> loads = all("LDG");
  ASSERT_EQ(loads.size(), 2);
  std::set<std::vector<Index>> found;
  for (Index at = loads[0] + 1; at < loads[1]; ++at) found.insert(causes(at, "long_scoreboard"));
  EXPECT_THAT(found, testing::Contains(ElementsAre(loads[1], loads[0])));
}

TEST_P(Shapes, AnIndirectBranchLeadsToEachOfItsTargets) {
  open("switched");
  const Explanation explanation = explain();
  const uint32_t offset = all("BRX").at(0) * kInstructionBytes;
  EXPECT_EQ(std::ranges::count(explanation.branches, offset, &Branch::from), 6);
  ASSERT_EQ(explanation.loops.size(), 1);
  EXPECT_GT(explanation.loops[0].last, all("BREV").at(0) * kInstructionBytes);
}

TEST_P(Shapes, CallsMakeNoLoopsAndASlowPathIsChargedToItsCall) {
  open("calling");
  const auto& instructions = function().instructions;
  for (Index at = 0; at < instructions.size(); ++at) {
    if (instructions[at].routine.ends_with("slowpath")) place(profile, kernel, at, "wait", 10);
  }
  const Explanation explanation = explain();
  EXPECT_EQ(std::ranges::count(explanation.branches, true, &Branch::call), 3);
  EXPECT_EQ(explanation.loops.size(), 1);
  ASSERT_THAT(advice_ids(explanation), ElementsAre("slow-division"));
  EXPECT_THAT(text_at(profile, explanation.advice[0].place), HasSubstr("// division"));
}

TEST_P(Shapes, BarriersAndFencesGetTheWaitsThatFollowThem) {
  open("roomy");
  EXPECT_EQ(causes(all("BAR").at(0) + 1, "barrier"), all("BAR"));
  open("fenced");
  EXPECT_EQ(causes(all("MEMBAR").at(0) + 1, "membar"), all("MEMBAR"));
  const std::vector<Index> last_writes = causes(all("EXIT").back() + 1, "drain");
  EXPECT_EQ(operation(last_writes.at(0)).work, Work::kAtomic);
}

TEST_P(Shapes, AnIndexedArrayIsNotTakenForSpills) {
  open("roomy");
  for (const char* opcode : {"LDL", "STL"})
    place(profile, kernel, all(opcode).at(0), "lg_throttle", 500);
  EXPECT_THAT(advice_ids(explain()), ElementsAre("local-array"));
}

TEST_P(Shapes, ASumInDoublePrecisionIsNoAccident) {
  open("summed_in_double");
  place(profile, kernel, all("DADD").at(0), "math_pipe_throttle", 1000);
  EXPECT_THAT(advice_ids(explain()), IsEmpty());
}

TEST_P(Shapes, StridesAreThoseOfTheSource) {
  open("strided");
  std::vector<Operation> operations(function().instructions.size());
  for (Index at = 0; at < operations.size(); ++at) operations[at] = operation(at);
  const std::vector<LaneValue> strides = find_strides(Flow(function(), operations), operations);
  ASSERT_EQ(all("STG").size(), 6);
  for (const Index at : all("STG")) {
    const LaneValue stride = strides[at];
    const std::string other = stride.kind == LaneValue::Kind::kScaled ? "scaled" : "gathered";
    const std::string found =
        stride.step_known() ? std::to_string(stride.step()) + " bytes" : other;
    EXPECT_THAT(line(at), HasSubstr("// " + found));
  }
}

// A cubin's attributes and section table come from a stranger.
TEST_P(Shapes, AnyDamageToTheCubinIsSurvived) {
  open("roomy");
  place(profile, kernel, all("STS").at(0), "long_scoreboard", 100);
  const std::string image = unpack_cubin(profile.cubins[0]);
  size_t refused = 0;
  for (size_t at = 0; at < image.size(); at += 97) {
    std::string damaged = image;
    damaged.replace(at, 8, 8, '\xfe');
    profile.cubins[0] = pack_cubin(profile.cubins[0].hash, damaged);
    refused += explain().problem.empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 0);
  profile.cubins.clear();
  EXPECT_THAT(explain().problem, HasSubstr("does not hold"));
}

class Asynchronous : public Compiled {
 protected:
  void open(const std::string& name) { Compiled::open("asynchronous.sm_90a", name); }
};

TEST_F(Asynchronous, EachWaitForCopiesIsBlamedOnItsOwnGroup) {
  open("async_copy");
  const std::vector<Index> copies = all("LDGSTS");
  const std::vector<Index> waits = all("DEPBAR");
  EXPECT_THAT(causes(waits.at(0), "long_scoreboard"), ElementsAre(copies.at(0)));
  EXPECT_THAT(causes(waits.at(1), "long_scoreboard"), ElementsAre(copies.at(1)));
  EXPECT_THAT(advice_ids(explain()), ElementsAre("copy-latency"));
}

TEST_F(Asynchronous, MbarrierBulkCopyAndClusterWaitsAreNamed) {
  open("bulk_copy");
  for (const Index poll : all("SYNCS.PHASECHK")) {
    EXPECT_THAT(causes(poll + 1, "long_scoreboard"), ElementsAre(poll));
    EXPECT_EQ(explain().blames.at(0).work, Work::kMbarrier);
    EXPECT_THAT(explain().advice, IsEmpty());
  }
  EXPECT_EQ(causes(all("DEPBAR").at(0), "long_scoreboard"), all("UBLKCP.G.S"));
  EXPECT_EQ(explain().blames.at(0).work, Work::kBulkCopy);
  EXPECT_EQ(causes(all("UCGABAR_WAIT").at(0) + 1, "barrier"), all("UCGABAR_WAIT"));
}

TEST_F(Asynchronous, AWaitForTensorCoresIsBlamedOnTheMultiply) {
  open("multiply");
  const Index wait = all("WARPGROUP.DEPBAR").at(0);
  for (const Index at : {wait, wait + 1}) EXPECT_EQ(causes(at, "gmma"), all("HGMMA"));
  EXPECT_EQ(explain().blames.at(0).work, Work::kWarpgroupMultiply);
}

}  // namespace
}  // namespace pcsample::test
