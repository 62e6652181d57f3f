// Small calls that between them reach every GPU kernel, and every path on which one of its barriers matters.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <tessel/check.hpp>
#include <tessel/tessel.hpp>
#include <vector>

#include "backend/shared_finding.hpp"
#include "check/own_banded_workloads.hpp"
#include "check/own_block_tridiagonal_workloads.hpp"
#include "check/own_in_kernel_workloads.hpp"
#include "check/own_lu_workloads.hpp"
#include "check/own_mpi_workloads.hpp"
#include "check/own_random_workloads.hpp"
#include "check/own_step_workloads.hpp"
#include "check/own_tridiagonal_workloads.hpp"
#include "check/workload.hpp"
#include "examples/mandelbrot.hpp"

namespace tessel::own {

inline void sort_keys(const Reference& exec, Outputs& out) {
  const auto keys = drawn<std::uint16_t*>(1000, 24000);
  sort(exec, keys);
  out.add("keys", keys);
}

inline void sort_in_short_tiles(const Reference& exec, Outputs& out) {
  const auto keys = drawn<std::int8_t*>(256, 16000);
  const auto values = drawn<int*>(1000, 16000);
  sort_by_key(exec, keys, values);
  out.add("values", values);
}

/// A launch is limited to one tile, as it is to 2^30 rows in a larger sort.
inline void sort_pairs(const Reference& exec, Outputs& out) {
  const auto keys = drawn<std::int8_t*>(256, 16000);
  const auto values = drawn<int*>(1000, 16000);
  using ByteOrder = detail::sort::OrderOf<std::int8_t>;
  detail::Workspace<Reference> workspace(exec);
  const detail::sort::SortJob<ByteOrder, detail::u32> job{
      ByteOrder::of<std::int8_t>(false),
      16000,
      {detail::strided<detail::u8>(keys), detail::strided<detail::u32>(values)}};
  detail::sort::GpuRadixSort(workspace, job, /*may_skip_low_digits=*/false, 1).run();
  out.add("keys", keys);
  out.add("values", values);
}

inline void sort_few(const Reference& exec, Outputs& out) {
  const auto keys = drawn<std::uint16_t*>(1000, 1500);
  sort(exec, keys);
  out.add("keys", keys);
}

/// A run of 200 keys shares all but its last byte.
inline void sort_64_bit_keys(const Reference& exec, Outputs& out) {
  const auto keys = drawn<std::uint64_t*>(~std::uint64_t{0}, 15400);
  for (int i = 0; i < 200; ++i) {
    keys(i * 70) = (keys(1) & ~std::uint64_t{0xff}) | (keys(i * 70) & 0xff);
  }
  sort(exec, keys);
  out.add("keys", keys);
}

/// One team takes three ranges of buckets, as two passes leave them. Ten keys of each are equal, and of the
/// second too many, so it is left for a merge.
inline void finish_buckets(const Reference& exec, Outputs& out) {
  using KeyOrder = detail::sort::OrderOf<std::uint32_t>;
  const auto keys = drawn<std::uint32_t*>(1 << 16, 6000);
  const auto values = drawn<std::uint64_t*>(~std::uint64_t{0}, 6000);
  using detail::sort::RowRange;
  const RowRange ranges[] = {RowRange::of(0, 2000, 0), RowRange::of(2000, 2000, 0), RowRange::of(4000, 2000, 0)};
  for (std::uint32_t i = 0; i < 6000; ++i) {
    keys(i) = i / 2000 << 16 | (i % (i / 2000 == 1 ? 10 : 200) == 0 ? 7 : keys(i));
  }
  detail::sort::RadixPlan<detail::u32, detail::u64> plan{};
  RowRange left{};
  plan.ranges = 3;
  plan.range_buckets = 1;
  const detail::sort::Rows<detail::u32, detail::u64> rows{detail::strided<detail::u32>(keys),
                                                          detail::strided<detail::u64>(values)};
  detail::launch_gpu(exec, "buckets", 1,
                     detail::sort::FinishBuckets<KeyOrder, detail::u64>{
                         {KeyOrder::of<std::uint32_t>(false), 6000, rows, {rows, {}}, false, &plan}, ranges, &left});
  out.add("keys", keys);
  out.add("values", values);
}

/// If `broken`, nearly every key goes before every other, so one team has to merge most of them.
struct Less {
  bool broken;
  KOKKOS_INLINE_FUNCTION bool operator()(int a, int b) const { return broken ? (a * 31 + b) % 16 != 0 : a < b; }
};

inline void sort_segments(const Reference& exec, Outputs& out) {
  const std::vector<int> lengths{30, 0, 7, 3000, 900, 4000, 4000, 2, 4000};
  const auto offsets = unwritten<int*>("offsets", 400);
  offsets(0) = 0;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    offsets(s + 1) = offsets(s) + (s < lengths.size() ? lengths[s] : 9);
  }
  const auto keys = drawn<int*>(500, offsets(offsets.size() - 1));
  const auto values = drawn<int*>(1000000, keys.size());
  segmented_sort_by_key(exec, offsets, keys, values, Less{false});
  out.add("keys", keys);
  out.add("values", values);
}

inline void sort_segments_by_lanes(const Reference& exec, Outputs& out) {
  const auto offsets = unwritten<int*>("offsets", 281);
  for (int s = 0; s <= 280; ++s) {
    offsets(s) = 2 * s + (s > 270 ? 30 : 0);
  }
  const auto keys = drawn<int*>(500, offsets(280));
  const auto values = drawn<int*>(1000000, keys.size());
  segmented_sort_by_key(exec, offsets, keys, values);
  out.add("values", values);
}

inline void sort_a_long_segment(const Reference& exec, Outputs& out) {
  const auto offsets = unwritten<int*>("offsets", 2);
  offsets(0) = 0;
  offsets(1) = 15400;
  const auto keys = drawn<int*>(500, offsets(1));
  segmented_sort(exec, offsets, keys);
  segmented_sort(exec, Kokkos::subview(offsets, std::pair(0, 1)), keys);  // with no segments, a kernel only validates
  out.add("keys", keys);
}

inline void mark_offsets(const Reference& exec, Outputs& out) {
  const auto cells = unwritten<short*>("cells", 2100);
  for (int i = 0; i < 2100; ++i) {
    cells(i) = static_cast<short>(3 + i / 50 * 2);
  }
  const auto starts = unwritten<int*>("starts", 99);
  bin_offsets(exec, cells, starts);
  out.add("starts", starts);
  Context context(exec);
  auto&& workspace = detail::workspace_of(context);
  const detail::permute::FindBinOffset search{detail::any_integers(cells), 2100, detail::any_integers(starts), nullptr};
  detail::permute::gpu_bin_offsets(workspace, search, 99, /*most_tested_together=*/0);
  context.wait();
  out.add("starts again", starts);
}

inline void sort_with_a_broken_comparator(const Reference& exec, Outputs& out) {
  const auto keys = drawn<int*>(500, 12000);
  sort(exec, keys, Less{true});
  out.add("keys", keys);
}

inline void rearrange(const Reference& exec, Outputs& out) {
  const auto cells = drawn<int*>(50, 1100);
  const auto order = unwritten<int*>("order", 1100);
  const auto rows = drawn<double**>(1000, 1100, 3);
  const auto starts = unwritten<int*>("starts", 51);
  argsort(exec, cells, order, Less{false});
  permute(exec, order, views(cells, rows));
  bin_offsets(exec, cells, starts);
  out.add("rows", rows);
  out.add("starts", starts);
}

/// The team finds the bad index itself, and none of its threads may write.
inline void gather_with_a_bad_index(const Reference& exec, Outputs& out) {
  const auto indices = drawn<int*>(50, 1000);
  const auto destination = drawn<int*>(9, 1000);
  indices(170) = 50;
  try {
    gather(exec, indices, drawn<int*>(1000, 50), destination);
  } catch (const std::runtime_error&) {
    out.add("destination", destination);
  }
}

/// Of more indices than a team tests alone.
inline void gather_many(const Reference& exec, Outputs& out) {
  const auto indices = drawn<short*>(50, 5000);
  const auto destination = drawn<int*>(9, 5000);
  gather(exec, indices, drawn<int*>(1000, 50), destination);
  indices(4990) = 50;
  try {
    gather(exec, indices, drawn<int*>(77, 50), destination);
  } catch (const std::runtime_error&) {
    out.add("destination", destination);
  }
}

/// If not all teams are resident, the first find that they must test everything.
template <int Teams>
void share_a_test(const Reference& exec, Outputs& out) {
  for (const int bad : {77, 2048 * Teams - 1}) {
    const Kokkos::View<int*, Kokkos::HostSpace> flags("flags", 2);
    const auto told = unwritten<int*>("told", Teams * test::SharedFinding::threads);
    detail::launch_gpu(exec, "findings", Teams,
                       test::SharedFinding{{&flags(0), &flags(1), Teams}, 2048 * Teams, bad, told.data()});
    out.add("told of " + std::to_string(bad), told);
  }
}

template <int Bins>
void count(const Reference& exec, Outputs& out) {
  const auto counts = unwritten<int*>("counts", Bins);
  histogram(exec, drawn<float*>(Bins + 5, 20001), UniformBins{Bins, 0, Bins}, counts);
  out.add("counts", counts);
}

/// A call would take slices only for many more samples.
inline void count_slices(const Reference& exec, Outputs& out) {
  const Kokkos::View<int*, Kokkos::HostSpace> counts("counts", 5000);
  const auto samples = drawn<int*>(5005, 9001);
  detail::Workspace<Reference> workspace(exec);
  detail::histogram::count_in_slices(
      exec, detail::histogram::PointSource{detail::histogram::points_of<Reference>("", samples, IntegerBins{0, 5000})},
      detail::histogram::counts_in(workspace, detail::histogram::table_of(counts), false), 2);
  out.add("counts", counts);
}

inline void count_between_edges(const Reference& exec, Outputs& out) {
  const auto counts = unwritten<int*>("counts", 5);
  histogram(exec, drawn<float*>(100, 9001), EdgeBins<Reference>(std::vector<double>{1, 2, 4, 16, 64, 90}), counts);
  out.add("counts", counts);
}

inline void count_near_the_limit(const Reference& exec, Outputs& out) {
  const Kokkos::View<int*, Kokkos::HostSpace> counts("counts", 600);
  counts(7) = INT32_MAX;
  detail::Workspace<Reference> workspace(exec);
  out.add("tight", *detail::histogram::find_tight_counts(
                       workspace, detail::histogram::counts_in(workspace, detail::histogram::table_of(counts), true),
                       detail::histogram::tuning::least_samples_to_find_tight_counts));
}

inline void count_channels(const Reference& exec, Outputs& out) {
  const auto bytes = drawn<std::uint8_t*>(256, 3 * 1001);
  const auto counts = unwritten<int**>("counts", 3, 256);
  histogram(exec, Kokkos::View<std::uint8_t**, Kokkos::LayoutRight, Kokkos::HostSpace>(bytes.data(), 1001, 3),
            IntegerBins{0, 256}, counts);
  out.add("counts", counts);
}

/// Each team takes two chunks of a few rows.
template <int Bins>
void add_weights(const Reference& exec, Outputs& out) {
  const ExactSums sums(exec, Bins);
  const ExactSums twice(exec, Bins);
  const auto weights = drawn<double*>(1000000, 3000);
  const auto samples = drawn<int*>(Bins, 3000);
  const auto rounded = unwritten<double*>("sums", Bins);
  const UniformBins bins = find_bins(exec, samples, Bins);
  weighted_histogram(exec, samples, weights, bins, sums);
  const detail::histogram::WeightedJob job{detail::histogram::points_of<Reference>("", samples, bins),
                                           detail::histogram::first_column(weights), 1, 0,
                                           detail::histogram::SumsAccess::table(twice)};
  const auto layout = detail::histogram::WindowLayout::for_sums(Bins, 1500, detail::most_scratch_words(exec));
  detail::launch_roomy(exec, "chunks", 2, detail::histogram::AddWeights{job, layout, 750}, layout.all_words());
  twice.merge(exec, sums);
  twice.round(exec, rounded);
  out.add("sums", rounded);
}

/// No sample finds the tiny weight, so the sums are taken again, a part of them at a time.
inline void add_an_unforeseen_weight(const Reference& exec, Outputs& out) {
  const auto weights = drawn<double*>(1000000, 5000);
  const auto sums = unwritten<double*>("sums", 3000);
  weights(1) = 1e-60;
  weighted_histogram(exec, drawn<int*>(3000, 5000), weights, IntegerBins{0, 3000}, sums);
  out.add("sums", sums);
}

inline void add_few_weights(const Reference& exec, Outputs& out) {
  const auto sums = unwritten<double*>("sums", 9);
  weighted_histogram(exec, drawn<int*>(9, 1500), drawn<double*>(1000000, 1500), IntegerBins{0, 9}, sums);
  out.add("sums", sums);
}

inline void select_winners(const Reference& exec, Outputs& out) {
  const auto winners = unwritten<int*>("winners", 700);
  tournament_select(exec, drawn<float*>(1000, 300), winners);
  out.add("winners", winners);
}

inline void draw_tiles(const Reference& exec, Outputs& out) {
  const auto image = unwritten<int**>("image", 37, 50);
  Context context(exec);
  QueueOptions few_teams;  // so that each takes many tiles
  few_teams.teams = 3;
  for_each_tile(context, "tiles", tiling_of(image, 8, 8),
                examples::MandelbrotTile<std::decay_t<decltype(image)>>{image, 10}, few_teams);
  out.add("image", image);
}

inline std::vector<Workload> every_workload() {
  std::vector<Workload> all{{"small sort", sort_few},
                            {"permute", rearrange},
                            {"a bad index", gather_with_a_bad_index},
                            {"many indices", gather_many},
                            {"a test by one team", share_a_test<1>},
                            {"a test by too many teams", share_a_test<14>},
                            {"sort", sort_keys},
                            {"64-bit sort", sort_64_bit_keys},
                            {"buckets", finish_buckets},
                            {"segments", sort_segments},
                            {"a long segment", sort_a_long_segment},
                            {"segments by lanes", sort_segments_by_lanes},
                            {"offsets of many keys", mark_offsets},
                            {"broken comparator", sort_with_a_broken_comparator},
                            {"sort_by_key", sort_pairs},
                            {"short tiles", sort_in_short_tiles},
                            {"histogram in scratch", count<100>},
                            {"histogram in slices", count_slices},
                            {"histogram between edges", count_between_edges},
                            {"histogram in the output", count<50000>},
                            {"counts near their limit", count_near_the_limit},
                            {"channels", count_channels},
                            {"weights", add_weights<10>},
                            {"weights in many bins", add_weights<3100>},
                            {"an unforeseen weight", add_an_unforeseen_weight},
                            {"few weights", add_few_weights},
                            {"selection", select_winners},
                            {"fills and shuffle", fill_and_shuffle},
                            {"deep tasks", grow_tree<2>},
                            {"broad tasks", grow_tree<50>},
                            {"task ring", lap_and_overflow_the_ring},
                            {"task examples", run_task_examples},
                            {"between exchanges", work_between_exchanges},
                            {"leavers", move_leavers},
                            {"ghosts", add_ghosts},
                            {"exact sums", sum_exactly},
                            {"scans", scan_terms},
                            {"compaction", select_rows},
                            {"segments and runs", reduce_segments},
                            {"team sums", sum_in_teams},
                            {"binning in one team", bin_rows<3000, 1, 200>},
                            {"binning", bin_rows<3000, 1, 9000>},
                            {"binning through records", bin_rows<16000, 8, 200>},
                            {"deposition", deposit_weights},
                            {"tile queue", draw_tiles}};
  for (const auto& more : {lu::dense_workloads(), lu::banded_workloads(), lu::tridiagonal_workloads(),
                           lu::in_kernel_workloads(), lu::block_tridiagonal_workloads()}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

inline const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all = every_workload();
  return all;
}

}  // namespace tessel::own
