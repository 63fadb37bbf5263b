#include "analysis/views/timeline.h"

#include <algorithm>
#include <cmath>

namespace pcsample {
namespace {

// The slices' own edges where they are few, since nothing finer is known.
std::vector<int64_t> choose_edges(const Rows<Slice>& slices) {
  std::vector<int64_t> all;
  for (const Slice& slice : slices) all.insert(all.end(), {slice.begin_ns, slice.end_ns});
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  const size_t stretches = std::clamp<size_t>(all.size() - 1, 1, Timeline::kMostStretches);
  std::vector<int64_t> edges;
  for (size_t i = 0; i <= stretches; ++i) edges.push_back(all[i * (all.size() - 1) / stretches]);
  return edges;
}

double span_ns(int64_t begin_ns, int64_t end_ns) {
  return static_cast<double>(end_ns) - static_cast<double>(begin_ns);
}

// Adds `weight` to the stretches that the slice overlaps, by how much it does.
void spread(const Slice& slice, double weight, const std::vector<int64_t>& edges,
            std::vector<double>& stretches) {
  size_t at =
      std::upper_bound(edges.begin() + 1, edges.end() - 1, slice.begin_ns) - edges.begin() - 1;
  if (slice.end_ns <= slice.begin_ns) {
    stretches[at] += weight;
    return;
  }
  for (; at < stretches.size() && edges[at] < slice.end_ns; ++at) {
    const double overlap_ns =
        span_ns(std::max(edges[at], slice.begin_ns), std::min(edges[at + 1], slice.end_ns));
    stretches[at] += weight * overlap_ns / span_ns(slice.begin_ns, slice.end_ns);
  }
}

// A window that takes back an earlier estimate can leave a stretch with less than nothing.
void turn_into_shares(std::vector<Timeline::Lane>& lanes, size_t stretch) {
  double whole = 0;
  for (Timeline::Lane& lane : lanes) {
    whole += lane.shares[stretch] = std::max(0.0, lane.shares[stretch]);
  }
  if (whole == 0) return;
  for (Timeline::Lane& lane : lanes) lane.shares[stretch] /= whole;
}

}  // namespace

Timeline timeline_of(const Analysis& analysis, size_t kernels) {
  const Profile& profile = analysis.profile;
  const auto weight_of = [&](const Slice& slice) {
    const uint32_t period = profile.contexts[slice.context].setup.period;
    return std::ldexp(slice.weighted, static_cast<int>(period - analysis.period));
  };
  Rows<Slice> slices;
  std::vector<double> sliced(analysis.kernels.size());
  for (const Slice& slice : profile.slices) {
    const Index rank = analysis.ranks[slice.function];
    if (rank == kNone || !selects(analysis.selection, slice)) continue;
    slices.emplace_back(slice);
    sliced[rank] += weight_of(slice);
  }
  if (slices.empty()) return {};

  Timeline timeline{choose_edges(slices)};
  const size_t stretches = timeline.edges_ns.size() - 1;
  for (size_t rank = 0; rank < std::min(analysis.kernels.size(), kernels + 1); ++rank) {
    timeline.lanes.push_back(
        {rank < kernels ? analysis.kernels[rank].kernel : kNone, std::vector<double>(stretches)});
  }
  for (const Slice& slice : slices) {
    const size_t rank = analysis.ranks[slice.function];
    if (sliced[rank] <= 0) continue;
    // Slices count every stall reason, so a selection of some is taken to be even over time.
    const double selected = analysis.kernels[rank].cost.counts.weighted / sliced[rank];
    spread(slice, selected * weight_of(slice), timeline.edges_ns,
           timeline.lanes[std::min(rank, kernels)].shares);
  }
  for (size_t stretch = 0; stretch < stretches; ++stretch) {
    turn_into_shares(timeline.lanes, stretch);
  }
  return timeline;
}

}  // namespace pcsample
