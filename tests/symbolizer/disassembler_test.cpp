// When functions are disassembled, and which of them together.
#include "symbolizer/disassembler.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "base/hash.h"
#include "symbolizer/listing.h"
#include "symbolizer/nvdisasm.h"
#include "tests/symbolizer/cubins.h"

namespace pcsample {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::Pair;
using testing::UnorderedElementsAre;

constexpr uint64_t kBrokenCubin = 99;

// Symbol N is the function `fN`, of N instructions. The tool waits until it is released.
class Disassembly : public testing::Test {
 protected:
  using Call = std::pair<uint64_t, std::vector<uint32_t>>;

  void add(uint64_t cubin, uint32_t symbol) {
    functions.push_back({.cubin_hash = cubin,
                         .mangled_name = fmt::format("f{}", symbol),
                         .instructions = std::vector<Instruction>(symbol)});
    disassembler.add(functions.size() - 1, {symbol});
  }

  std::string list(uint64_t cubin, std::span<const uint32_t> symbols) {
    {
      const std::scoped_lock lock(mutex_);
      calls_.push_back({cubin, {symbols.begin(), symbols.end()}});
    }
    released_.wait();
    if (cubin == kBrokenCubin) throw Error("it broke");
    std::string text;
    for (const uint32_t symbol : symbols) {
      text += fmt::format("\t.section\t.text.f{},\"ax\",@progbits\n", symbol);
      for (uint32_t i = 0; i < symbol; ++i) {
        text += fmt::format("        /*{:04x}*/   NOP ;\n", i * kInstructionBytes);
      }
    }
    return text;
  }

  std::vector<Call> calls() {
    const std::scoped_lock lock(mutex_);
    return calls_;
  }

  void advance_until(const auto& done) {
    for (int tries = 0; tries < 10'000 && !done(); ++tries) {
      disassembler.advance(now);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  void advance_for_a_while() {
    int turns = 0;
    advance_until([&turns] { return ++turns > 50; });
  }

  static auto has_sass() {
    return Field(&Function::instructions, Each(Field(&Instruction::sass, "NOP")));
  }

  Disassembler::Clock::time_point now;
  std::promise<void> release;
  std::vector<Function> functions;

 private:
  std::shared_future<void> released_ = release.get_future();
  std::mutex mutex_;
  std::vector<Call> calls_;

 protected:
  Disassembler disassembler{functions, std::bind_front(&Disassembly::list, this)};
};

TEST_F(Disassembly, BesideAProgramOneCubinIsUnderWayAndFinishingTakesTheRest) {
  add(1, 2);
  add(2, 7);
  add(3, 3);
  advance_until([this] { return !calls().empty(); });
  add(1, 4);
  add(2, 5);
  advance_for_a_while();
  EXPECT_THAT(calls(), ElementsAre(Pair(2, ElementsAre(7))));

  release.set_value();
  disassembler.finish();
  EXPECT_THAT(calls(), UnorderedElementsAre(Pair(2, ElementsAre(7)), Pair(1, ElementsAre(2, 4)),
                                            Pair(2, ElementsAre(5)), Pair(3, ElementsAre(3))));
  EXPECT_THAT(functions, Each(has_sass()));
}

TEST_F(Disassembly, BesideAProgramItRestsFourTimesAsLongAsItWorked) {
  add(1, 3);
  add(2, 2);
  disassembler.advance(now);
  now += std::chrono::seconds(10);
  release.set_value();
  advance_until([this] { return functions[0].has_sass("NOP"); });
  now += std::chrono::seconds(39);
  advance_for_a_while();
  EXPECT_EQ(calls().size(), 1);
  now += std::chrono::seconds(1);
  advance_until([this] { return functions[1].has_sass("NOP"); });
  EXPECT_THAT(functions, Each(has_sass()));
}

TEST_F(Disassembly, ALongRunLeavesNothingForTheEndAndAFailureCostsOneCubin) {
  release.set_value();
  add(1, 2);
  add(kBrokenCubin, 3);
  add(2, 4);
  advance_until([this] { return functions[0].has_sass("NOP"); });
  EXPECT_THAT(functions,
              ElementsAre(has_sass(), Field(&Function::sass_problem, "it broke"), has_sass()));
  disassembler.finish();
  EXPECT_EQ(calls().size(), 3);
}

TEST_F(Disassembly, CodeThatNvdisasmRefusesAloneIsListedInItsCubin) {
  release.set_value();
  functions.push_back({.cubin_hash = 5, .mangled_name = "f1", .instructions = {{}}});
  disassembler.add(0, {.symbol = 1, .architecture = 1, .code = std::string(kInstructionBytes, 0)});
  disassembler.finish();
  EXPECT_THAT(calls(), ElementsAre(Pair(5, ElementsAre(1))));
  EXPECT_THAT(functions, Each(has_sass()));
}

// Together they have every architecture, routines, relocations, jump tables and spills.
TEST(PooledCode, GivesWhatNvdisasmPrintsForEachCubinAndLeavesItOnlyWhatCannotStandAlone) {
  std::map<uint64_t, std::string> images;
  std::vector<CubinRequest> requests;
  for (const char* name :
       {"lineinfo.sm_75", "lineinfo.sm_80", "lineinfo.sm_90", "library.sm_90", "linked.sm_90",
        "library.sm_100", "debug.sm_120", "../causes/shapes.sm_120", "../causes/pairs.sm_90",
        "../causes/asynchronous.sm_90a"}) {
    const std::string image = read_file(cubin_path(name));
    requests.push_back({images[content_hash(image)] = image});
  }
  Code code;
  std::atomic<size_t> in_cubins = 0;
  Disassembler disassembler(code.functions, [&](uint64_t hash, std::span<const uint32_t> symbols) {
    in_cubins += symbols.size();
    return run_nvdisasm(images.at(hash), symbols);
  });
  const std::vector<SassSource> sources = locate(requests, SourceText::kSkip, code, {});
  std::map<uint64_t, std::vector<uint32_t>> symbols;
  for (Index i = 0; i < sources.size(); ++i) {
    disassembler.add(i, sources[i]);
    symbols[code.functions[i].cubin_hash].push_back(sources[i].symbol);
  }
  disassembler.finish();
  EXPECT_EQ(in_cubins, std::ranges::count(sources, 0, &SassSource::architecture));
  EXPECT_LT(in_cubins, sources.size() / 4);

  std::map<uint64_t, Listing> whole;
  for (const auto& [hash, all] : symbols)
    whole[hash] = parse_listing(run_nvdisasm(images[hash], all));
  for (const Function& function : code.functions) {
    std::vector<std::string> sass(function.instructions.size());
    std::ranges::transform(function.instructions, sass.begin(), &Instruction::sass);
    EXPECT_EQ(sass, whole[function.cubin_hash].at(function.mangled_name)) << function.mangled_name;
  }
}

}  // namespace
}  // namespace pcsample
