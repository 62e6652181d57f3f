// Shares the segments of a sort among a CPU's threads.
#pragma once

#include <cstddef>
#include <tessel/detail/sort/job.hpp>
#include <tessel/detail/sort/tuning.hpp>
#include <utility>

namespace tessel::detail::sort {

/// The first of [0, count) for which `reached` holds, or count.
template <class Reached>
i64 first_that(i64 count, const Reached& reached) {
  i64 low = 0;
  for (i64 high = count; low < high;) {
    const i64 middle = low + (high - low) / 2;
    if (reached(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/// One team calls serial(begin, size, scratch) for each segment of at most `max_serial_rows` rows. Then the caller's
/// thread calls parallel(begin, size) for each of the others.
template <class Serial, class Parallel>
void for_each_segment(CpuTeams& teams, const Segments& segments, i64 max_serial_rows, std::size_t scratch_bytes,
                      const Serial& serial, const Parallel& parallel) {
  if (!segments.test.passed()) {
    return;
  }
  const i64 least_work = segments.work_before(0);
  const i64 work = segments.work_before(segments.count) - least_work;
  const int sharing = teams.teams_for(work, tuning::cpu::least_segment_rows_per_team);
  const int shares =
      sharing == 1 ? 1
                   : sharing * static_cast<int>(min<i64>(tuning::cpu::segment_shares_per_team,
                                                         ceil_div(work / sharing, tuning::cpu::least_rows_per_team)));
  const auto first_with_work = [&](i64 before) {
    return first_that(segments.count, [&](i64 s) { return segments.work_before(s) - least_work >= before; });
  };
  teams.share_nearby("tessel::sort::segments", shares, scratch_bytes, [&](i64 index, void* scratch) {
    const Share share(work, static_cast<int>(index), shares);
    const i64 end = first_with_work(share.begin + share.size);
    const Segments own = segments;  // which no store can alias
    i64 segment = first_with_work(share.begin);
    for (i64 next = own.start(segment); segment < end; ++segment) {
      const i64 begin = std::exchange(next, own.start(segment + 1));
      if (const i64 size = next - begin; size > 1 && size <= max_serial_rows) {
        serial(begin, size, scratch);
      }
    }
  });

  // Steps of `max_serial_rows` rows cannot pass over a longer segment.
  for (i64 row = segments.start(0); row < segments.start(segments.count);) {
    const i64 segment = first_that(segments.count, [&](i64 s) { return segments.start(s + 1) > row; });
    const i64 begin = segments.start(segment);
    const i64 end = segments.start(segment + 1);
    if (end - begin > max_serial_rows) {
      parallel(begin, end - begin);
    }
    row = max(end, begin + max_serial_rows);
  }
}

}  // namespace tessel::detail::sort
