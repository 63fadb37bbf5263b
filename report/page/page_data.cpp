#include "report/page/page_data.h"

#include <mutex>
#include <set>

#include "analysis/stalls.h"
#include "base/parallel.h"
#include "report/gaps.h"
#include "report/page/kernel_block.h"
#include "report/page/markup.h"

namespace pcsample {
namespace {

constexpr size_t kMostThreads = 8;

// In the order of the ranking.
std::vector<KernelRows> rows_by_kernel(const Analysis& analysis) {
  std::vector<KernelRows> kernels(analysis.kernels.size());
  const auto rows_of = [&](const auto& row) -> auto& {
    return kernels[analysis.ranks[row.kernel]];
  };
  for (const KernelRow& row : analysis.kernels) rows_of(row).kernel = row.kernel;
  for (const LineRow& row : analysis.lines) rows_of(row).lines.emplace_back(row);
  for (const InstructionRow& row : analysis.instructions) {
    rows_of(row).instructions.emplace_back(row);
  }
  return kernels;
}

Json index_block(const Analysis& analysis, std::span<const KernelRows> rows,
                 const Excerpts& excerpts) {
  Packed stalls{"name", "family", "words", "advice"};
  for (const std::string& name : analysis.profile.stalls) {
    const StallReason reason = describe_stall(name);
    stalls.add(name, static_cast<int>(reason.family), reason.words, reason.advice);
  }
  Packed kernels{"id", "name", "weighted"};
  for (const KernelRow& row : analysis.kernels) {
    kernels.add(row.kernel, analysis.profile.code.functions[row.kernel].short_name,
                row.cost.counts.weighted);
  }
  Json block;
  block.set("weighted", analysis.total.counts.weighted);
  block.set("families", kFamilyNames);
  block.set("stalls", stalls.json());
  block.set("kernels", kernels.json());
  block.set("icicle", icicle_table(analysis, rows, analysis.total.counts, excerpts));
  return block;
}

Json source_block(const SourceFile& file, std::span<const std::string_view> lines) {
  Json block;
  block.set("path", Uncut{file.path});
  block.set("gap", Uncut{source_gap(file)});
  block.set("lines", lines);
  return block;
}

}  // namespace

void write_page_data(std::ostream& out, const Analysis& analysis, const Explainer& explainer,
                     Sources& sources) {
  const std::vector<KernelRows> rows = rows_by_kernel(analysis);
  std::mutex shared;  // guards `sources` and `files`
  const Excerpts excerpts = [&](Index file, uint32_t line) {
    const std::lock_guard lock(shared);
    return sources.excerpt(file, line);
  };
  out << data_block("index", index_block(analysis, rows, excerpts).text()).source;

  std::set<Index> files;
  std::vector<Html> blocks(rows.size());
  in_parallel(rows.size(), kMostThreads, [&](size_t rank) {
    std::set<Index> shown;
    const std::string block =
        kernel_block(analysis, rows[rank], explainer.explain(rows[rank].kernel), excerpts, shown)
            .text();
    blocks[rank] = data_block(fmt::format("kernel-{}", rows[rank].kernel), block);
    const std::lock_guard lock(shared);
    files.merge(shown);
  });
  for (const Html& block : blocks) out << block.source;
  for (const Index file : files) {
    const Json block = source_block(analysis.profile.code.files[file], sources.lines(file));
    out << data_block(fmt::format("source-{}", file), block.text()).source;
  }
}

}  // namespace pcsample
