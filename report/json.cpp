// The report as JSON. Its fields are documented in docs/reports.md.
#include <nlohmann/json.hpp>

#include <cmath>

#include "report/formats.h"
#include "report/gaps.h"
#include "report/words.h"

namespace pcsample {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const auto& optional) { return optional ? Json(*optional) : Json(nullptr); }

Json run_json(const Run& run) {
  return {{"command", run.command},
          {"started_at", run.started_at},
          {"tool_version", run.tool_version},
          {"requested_period", or_null(run.period)},
          {"kernels", run.kernels},
          {"excluded_kernels", run.excluded_kernels},
          {"wall_ns", run.wall_ns},
          {"exit_status", or_null(run.exit_status)},
          {"scope", run.scope}};
}

Json notices_json(const Analysis& analysis) {
  Json notices = Json::array();
  for (const Notice& notice : all_notices(analysis)) {
    notices.push_back(
        {{"level", notice.level == Notice::Level::kLoss ? "loss" : "info"}, {"text", notice.text}});
  }
  return notices;
}

Json overhead_json(const Overhead& overhead) {
  Json ledger;
  Json estimated;
  for (const LedgerEntry& entry : kLedgerEntries) {
    ledger[std::string(entry.field)] = overhead.ledger.*entry.amount;
    if (entry.estimated) estimated.push_back(entry.field);
  }
  return {{"percent", overhead.percent},
          {"added_ns", overhead.added_ns},
          {"ledger", ledger},
          {"estimated", estimated},
          {"advice", overhead.advice}};
}

Json samples_json(const Analysis& analysis) {
  const Totals& totals = analysis.health.totals;
  return {{"received", totals.received}, {"shown", analysis.health.shown},
          {"filtered", totals.filtered}, {"internal", totals.internal},
          {"dropped", totals.dropped},   {"weighted", analysis.total.counts.weighted}};
}

Json contexts_json(const Profile& profile) {
  Json contexts = Json::array();
  for (const Context& context : profile.contexts) {
    const Setup& setup = context.setup;
    const Process& process = profile.processes[context.process];
    contexts.push_back({{"host", process.host},
                        {"pid", process.pid},
                        {"rank", process.rank ? Json(process.rank->number) : Json()},
                        {"device", setup.device},
                        {"gpu", setup.gpu_name},
                        {"architecture", setup.architecture},
                        {"sm_count", setup.sm_count},
                        {"clock_khz", setup.clock_khz},
                        {"mode", mode_name(setup.mode)},
                        {"period", setup.period},
                        {"period_cycles", std::llround(std::exp2(setup.period))},
                        {"buffer_bytes", setup.buffer_bytes},
                        {"windows", context.totals.windows}});
  }
  return contexts;
}

Json advice_json(const Code& code, std::span<const Advice> ranked) {
  Json list = Json::array();
  for (const Advice& advice : ranked) {
    list.push_back({{"id", advice.id},
                    {"title", advice.title},
                    {"kernel", code.functions[advice.kernel].short_name},
                    {"file", place_path(code, advice.place)},
                    {"line", advice.place.file == kNone ? Json() : Json(advice.place.line)},
                    {"offset", advice.offset},
                    {"share", advice.of_run.value},
                    {"share_of_kernel", advice.of_kernel.value},
                    {"evidence", advice.evidence},
                    {"remedy", advice.remedy}});
  }
  return list;
}

}  // namespace

void write_json_report(std::ostream& out, const Analysis& analysis, const Table& ranking,
                       std::span<const Advice> advice) {
  write_json(out,
             {{"version", kJsonVersion},
              {"complete", analysis.health.complete},
              {"notices", notices_json(analysis)},
              {"run", run_json(analysis.profile.run)},
              {"coverage", analysis.health.coverage},
              {"overhead", overhead_json(analysis.health.overhead)},
              {"samples", samples_json(analysis)},
              {"contexts", contexts_json(analysis.profile)},
              {"advice", advice_json(analysis.profile.code, advice)},
              {"omitted_rows", ranking.omitted}},
             ranking);
}

}  // namespace pcsample
