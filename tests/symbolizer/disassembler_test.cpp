// When cubins are disassembled, and how many at once.
#include "symbolizer/disassembler.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <mutex>
#include <thread>

#include "base/error.h"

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
    disassembler.add(functions.size() - 1, symbol);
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
      disassembler.advance();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  static auto has_sass() {
    return Field(&Function::instructions, Each(Field(&Instruction::sass, "NOP")));
  }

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
  int turns = 0;
  advance_until([&turns] { return ++turns > 50; });
  EXPECT_THAT(calls(), ElementsAre(Pair(2, ElementsAre(7))));

  release.set_value();
  disassembler.finish();
  EXPECT_THAT(calls(), UnorderedElementsAre(Pair(2, ElementsAre(7)), Pair(1, ElementsAre(2, 4)),
                                            Pair(2, ElementsAre(5)), Pair(3, ElementsAre(3))));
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

}  // namespace
}  // namespace pcsample
