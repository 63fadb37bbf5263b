#include "analysis/causes/lane_value.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "symbolizer/text.h"

namespace pcsample {
namespace {

using Kind = LaneValue::Kind;

constexpr LaneValue kUniform{Kind::kStep, 0};
constexpr int64_t kLanes = 32;

// Registers wrap around, and so do these.
LaneValue constant(int64_t value) { return {Kind::kConstant, static_cast<int32_t>(value)}; }
LaneValue stepping(int64_t step) { return {Kind::kStep, static_cast<int32_t>(step)}; }

LaneValue either(LaneValue a, LaneValue b) {
  if (a == b) return a;
  return a.uniform() && b.uniform() ? kUniform : LaneValue{};
}

LaneValue operator+(LaneValue a, LaneValue b) {
  if (a.kind == Kind::kUnknown || b.kind == Kind::kUnknown) return {};
  if (a.kind == Kind::kScaled || b.kind == Kind::kScaled) return {Kind::kScaled};
  if (a.kind == b.kind && a.kind == Kind::kConstant) return constant(int64_t{a.number} + b.number);
  return stepping(a.step() + b.step());
}

LaneValue operator*(LaneValue a, LaneValue b) {
  if (a == constant(0) || b == constant(0)) return constant(0);
  if (!b.uniform() || a.kind == Kind::kConstant) std::swap(a, b);
  if (a.kind == Kind::kUnknown || !b.uniform()) return {};
  if (b.kind == Kind::kConstant && a.kind != Kind::kScaled) {
    return {a.kind, static_cast<int32_t>(int64_t{a.number} * b.number)};
  }
  return a.uniform() ? kUniform : LaneValue{Kind::kScaled};
}

LaneValue power_of_two(LaneValue exponent) {
  if (exponent.kind == Kind::kConstant) return constant(int64_t{1} << (exponent.number & 31));
  return exponent.uniform() ? kUniform : LaneValue{};
}

// The bits in which a warp's threads differ, if the value counts them as threadIdx.x does.
std::optional<int64_t> lane_bits(LaneValue value) {
  if (value.step() <= 0 || !std::has_single_bit(static_cast<uint64_t>(value.step()))) return {};
  return value.step() * (kLanes - 1);
}

// As in `threadIdx.x % 32`, which keeps the step, and `threadIdx.x & ~31`, which has none.
LaneValue masked(LaneValue value, int64_t mask) {
  const std::optional<int64_t> bits = lane_bits(value);
  if (bits && (*bits & mask) == *bits) return value;
  return value.uniform() || (bits && (*bits & mask) == 0) ? kUniform : LaneValue{};
}

// As in `threadIdx.x / 32`, which is the same for a whole warp.
LaneValue shifted_right(LaneValue value, LaneValue bits) {
  const int64_t kept = bits.kind == Kind::kConstant ? -(int64_t{1} << (bits.number & 31)) : -1;
  return bits.uniform() && masked(value, kept).uniform() ? kUniform : LaneValue{};
}

// ptxas loads small integers on the half-precision pipe, whose least number is 2^-24.
LaneValue half_as_integer(std::string_view text) {
  constexpr double kLastEvenlySpaced = 2048;
  double half = -1;
  std::from_chars(text.begin(), text.end(), half);
  const double bits = std::round(std::ldexp(half, 24));
  return bits >= 0 && bits <= kLastEvenlySpaced ? constant(static_cast<int64_t>(bits)) : kUniform;
}

// The place in Registers of `R12` or `UR4.64`.
std::optional<size_t> register_in(std::string_view operand) {
  const bool uniform = operand.starts_with('U');
  if (uniform) operand.remove_prefix(1);
  uint8_t number = 0;
  if (!operand.starts_with('R') ||
      std::from_chars(operand.begin() + 1, operand.end(), number).ec != std::errc()) {
    return std::nullopt;
  }
  const size_t place = number + (uniform ? Registers::kOrdinary : 0);
  return place < Registers::kCount ? std::optional(place) : std::nullopt;
}

bool is_predicate(std::string_view operand) {
  return operand.starts_with('P') || operand.starts_with("UP");
}

size_t registers_written(const Operation& operation) {
  if (operation.opcode.ends_with("MMA") || operation.opcode == "LDSM" ||
      operation.work == Work::kTexture) {
    return 4;
  }
  const bool pair = operation.has("WIDE") || operation.has("F64") || operation.opcode == "CS2R" ||
                    operation.work == Work::kFp64;
  return pair ? 2 : std::max(operation.access_bytes() / 4, 1U);
}

}  // namespace

LaneValue Registers::read(std::string_view operand) const {
  if (const std::optional<int64_t> number = parse_immediate(operand)) return constant(*number);
  LaneValue sign = constant(1);
  if (operand.starts_with('-') || operand.starts_with('~')) {
    sign = constant(-1);
    operand.remove_prefix(1);
  }
  if (operand.starts_with("RZ") || operand.starts_with("URZ")) return constant(0);
  if (operand == "SR_TID.X" || operand == "SR_LANEID") return stepping(1);
  if (const std::optional<size_t> place = register_in(operand)) {
    const LaneValue value = values_[*place];
    return sign * (*place >= kOrdinary && !value.uniform() ? kUniform : value);
  }
  // What is left is a predicate, a special register, a number or a constant's address.
  const bool varies = operand.find_first_of("PR") != std::string_view::npos &&
                      !operand.ends_with("PT") && !operand.ends_with("[RZ]") &&
                      !operand.starts_with("SR_TID") && !operand.starts_with("SR_C");
  return varies ? LaneValue{} : kUniform;
}

// Such as `R2.X4+UR4+0x10`.
LaneValue Registers::address(const Operation& operation) const {
  LaneValue total = constant(0);
  for (const std::string_view term : split(operation.address(), '+')) {
    const int scale = term.ends_with(".X4") ? 4 : term.ends_with(".X8") ? 8 : 1;
    total = total + read(term) * constant(term.ends_with(".X16") ? 16 : scale);
  }
  return total;
}

LaneValue Registers::result(const Operation& operation,
                            const std::vector<std::string_view>& sources) const {
  const std::string_view opcode = operation.opcode;
  const auto source = [&](size_t i) { return i < sources.size() ? read(sources[i]) : constant(0); };
  if (operation.work == Work::kLocalLoad || operation.work == Work::kAtomic ||
      operation.work == Work::kSharedAtomic) {
    return {};
  }
  if (opcode.starts_with("LD")) return address(operation).uniform() ? kUniform : LaneValue{};
  if (opcode == "MOV" || opcode == "UMOV" || opcode == "S2R") return source(0);
  if (opcode == "HFMA2" && sources.size() == 4 && sources[1] == "RZ" && sources[2] == "0") {
    return half_as_integer(sources[3]);
  }
  if (!operation.has("HI") && !operation.has("X")) {
    if (opcode == "IMAD") return source(0) * source(1) + source(2);
    if (opcode == "LEA") return source(0) * power_of_two(source(2)) + source(1);
    if (opcode == "SHF" && operation.has("L")) return source(0) * power_of_two(source(1));
    if (opcode == "IADD3" || opcode == "IADD" || opcode == "VIADD") {
      return source(0) + source(1) + source(2);
    }
  }
  constexpr std::string_view kAndTable = "0xc0";
  if (opcode == "LOP3" && sources.size() > 3 && sources[3] == kAndTable &&
      source(1).kind == Kind::kConstant) {
    return masked(source(0), source(1).number);
  }
  if (operation.mnemonic == "SHF.R.U32.HI") return shifted_right(source(2), source(1));
  if (operation.mnemonic == "LEA.HI" && source(2) == constant(0)) {
    return shifted_right(source(0), constant(32) + source(3) * constant(-1)) + source(1);
  }
  const auto is_uniform = [&](std::string_view operand) { return read(operand).uniform(); };
  return std::ranges::all_of(sources, is_uniform) ? kUniform : LaneValue{};
}

Registers::Set Registers::run(const Operation& operation) {
  if (operation.work == Work::kControl || operation.opcode.ends_with("SETP") ||
      operation.opcode == "FCHK" || operation.opcode == "R2P") {
    return {};
  }
  // Predicates that it sets stand before or just after the register.
  std::vector<std::string_view> operands = split(operation.operands, ',');
  const auto written = std::ranges::find_if_not(operands, is_predicate);
  const std::optional<size_t> first =
      written == operands.end() ? std::nullopt : register_in(*written);
  if (!first) return {};
  operands.erase(operands.begin(), std::find_if_not(written + 1, operands.end(), is_predicate));
  LaneValue value = result(operation, operands);

  Set set;
  for (size_t place = *first; place < std::min(*first + registers_written(operation), kCount);
       ++place) {
    values_[place] = operation.guard.empty() ? value : either(values_[place], value);
    set.set(place);
    value = value.uniform() ? kUniform : LaneValue{};
  }
  return set;
}

void Registers::forget(const Set& registers) {
  for (size_t place = 0; place < kCount; ++place) {
    if (registers[place]) values_[place] = {};
  }
}

bool Registers::merge(const Registers& other) {
  const auto before = values_;
  std::ranges::transform(before, other.values_, values_.begin(), either);
  return values_ != before;
}

}  // namespace pcsample
