// pprof's profile.proto, gzipped. A location is an instruction, and its lines are the inline stack.
#include <array>
#include <map>
#include <protozero/pbf_builder.hpp>
#include <tuple>
#include <unordered_map>

#include "analysis/stalls.h"
#include "report/exports/stacks.h"
#include "report/formats.h"
#include "report/gzip.h"

namespace pcsample {
namespace {

// The field numbers of profile.proto's messages.
namespace proto {

using Tag = protozero::pbf_tag_type;
enum class Profile : Tag {
  kSampleType = 1,
  kSample = 2,
  kMapping = 3,
  kLocation = 4,
  kFunction = 5,
  kString = 6,
  kPeriodType = 11,
  kPeriod = 12,
  kComment = 13,
  kDefaultSampleType = 14,
};
enum class ValueType : Tag { kType = 1, kUnit = 2 };
enum class Sample : Tag { kLocations = 1, kValues = 2, kLabel = 3 };
enum class Label : Tag { kKey = 1, kText = 2 };
enum class Mapping : Tag {
  kId = 1,
  kMemoryLimit = 3,
  kHasFunctions = 7,
  kHasFilenames = 8,
  kHasLineNumbers = 9,
  kHasInlineFrames = 10,
};
enum class Location : Tag { kId = 1, kMapping = 2, kAddress = 3, kLine = 4 };
enum class Line : Tag { kFunction = 1, kNumber = 2 };
enum class Function : Tag { kId = 1, kName = 2, kSystemName = 3, kFilename = 4 };

}  // namespace proto

template <typename Fields>
using Message = protozero::pbf_builder<Fields>;

constexpr uint64_t kOnlyMapping = 1;

class Writer {
 public:
  explicit Writer(const Analysis& analysis) : analysis_(analysis) {}

  std::string write() {
    text_id("");  // which must be first
    add_header();
    for (const std::string& stall : analysis_.profile.stalls) {
      labels_.push_back({{{text_id("stall"), text_id(stall)},
                          {text_id("family"), text_id(describe_stall(stall).family_name())}}});
    }
    for_each_kernel(analysis_, [this](const KernelStacks& stacks) { add_kernel(stacks); });
    return std::move(bytes_) + strings_;
  }

 private:
  // Strings have a buffer of their own, so that one can be added while another field is open.
  uint64_t text_id(std::string_view bytes) {
    const auto [entry, added] = text_ids_.try_emplace(export_text(bytes), text_ids_.size());
    if (added) Message<proto::Profile>(strings_).add_string(proto::Profile::kString, entry->first);
    return entry->second;
  }

  void add_value_type(proto::Profile field, std::string_view type, std::string_view unit) {
    Message<proto::ValueType> value_type(profile_, field);
    value_type.add_uint64(proto::ValueType::kType, text_id(type));
    value_type.add_uint64(proto::ValueType::kUnit, text_id(unit));
  }

  void add_header() {
    using enum proto::Profile;
    add_value_type(kSampleType, "samples", "count");
    add_value_type(kSampleType, "not_issued_samples", "count");
    profile_.add_uint64(kDefaultSampleType, text_id("samples"));
    add_value_type(kPeriodType, "sm_cycles", "count");
    profile_.add_uint64(kPeriod, uint64_t{1} << analysis_.period);
    profile_.add_uint64(kComment, text_id("Command: " + analysis_.profile.run.command));
    for (const std::string& comment : export_comments(analysis_)) {
      profile_.add_uint64(kComment, text_id(comment));
    }

    // It names no file and claims every kind of symbol, so that pprof looks for no binary.
    using proto::Mapping;
    Message<Mapping> mapping(profile_, kMapping);
    mapping.add_uint64(Mapping::kId, kOnlyMapping);
    mapping.add_uint64(Mapping::kMemoryLimit, uint64_t{1} << 32);
    for (const Mapping flag : {Mapping::kHasFunctions, Mapping::kHasFilenames,
                               Mapping::kHasLineNumbers, Mapping::kHasInlineFrames}) {
      mapping.add_bool(flag, true);
    }
  }

  // pprof strips template arguments from a name unless its system name differs from it.
  uint64_t function_id(const Function& kernel, const StackFrame& frame) {
    const std::tuple key(
        text_id(frame.function), frame.caller == kNone ? text_id(kernel.mangled_name) : 0,
        frame.file == kNone ? 0 : text_id(analysis_.profile.code.files[frame.file].path));
    const auto [entry, added] = function_ids_.try_emplace(key, function_ids_.size() + 1);
    if (added) {
      Message<proto::Function> function(profile_, proto::Profile::kFunction);
      function.add_uint64(proto::Function::kId, entry->second);
      function.add_uint64(proto::Function::kName, get<0>(key));
      function.add_uint64(proto::Function::kSystemName, get<1>(key));
      function.add_uint64(proto::Function::kFilename, get<2>(key));
    }
    return entry->second;
  }

  void add_location(const KernelStacks& stacks, const std::vector<uint64_t>& functions,
                    const StackCost& cost) {
    Message<proto::Location> location(profile_, proto::Profile::kLocation);
    location.add_uint64(proto::Location::kId, ++locations_);
    location.add_uint64(proto::Location::kMapping, kOnlyMapping);
    location.add_uint64(proto::Location::kAddress, cost.offset);
    for (Index at = cost.frame; at != kNone; at = stacks.frames[at].caller) {
      Message<proto::Line> line(location, proto::Location::kLine);
      line.add_uint64(proto::Line::kFunction, functions[at]);
      line.add_uint64(proto::Line::kNumber, stacks.frames[at].line);
    }
  }

  // At the latest location.
  void add_sample(const StackCost& cost) {
    Message<proto::Sample> sample(profile_, proto::Profile::kSample);
    sample.add_packed_uint64(proto::Sample::kLocations, &locations_, &locations_ + 1);
    const std::array values{cost.samples, cost.not_issued};
    sample.add_packed_uint64(proto::Sample::kValues, values.begin(), values.end());
    for (const auto& [key, text] : labels_[cost.stall]) {
      Message<proto::Label> label(sample, proto::Sample::kLabel);
      label.add_uint64(proto::Label::kKey, key);
      label.add_uint64(proto::Label::kText, text);
    }
  }

  void add_kernel(const KernelStacks& stacks) {
    std::vector<uint64_t> functions;
    for (const StackFrame& frame : stacks.frames) {
      functions.push_back(function_id(stacks.kernel, frame));
    }
    const StackCost* previous = nullptr;
    for (const StackCost& cost : stacks.costs) {
      if (previous == nullptr || previous->offset != cost.offset) {
        add_location(stacks, functions, cost);
      }
      add_sample(cost);
      previous = &cost;
    }
  }

  const Analysis& analysis_;
  std::string bytes_;
  std::string strings_;
  Message<proto::Profile> profile_{bytes_};
  std::unordered_map<std::string, uint64_t> text_ids_;
  std::map<std::tuple<uint64_t, uint64_t, uint64_t>, uint64_t> function_ids_;
  std::vector<std::array<std::pair<uint64_t, uint64_t>, 2>> labels_;  // of each stall reason
  uint64_t locations_ = 0;
};

}  // namespace

void write_pprof(std::ostream& out, const Analysis& analysis) {
  out << gzip(Writer(analysis).write());
}

}  // namespace pcsample
