// Batches of which each thread takes whole systems, in one launch and with no workspace.
#pragma once

#include "lu/cpu/fixed_order.hpp"
#include "lu/cpu/interleaved_batch.hpp"
#include "lu/cpu/substitution.hpp"
#include "lu/cpu/tiled_batch.hpp"

namespace tessel::detail::lu {

template <class T>
SubstituteJob<T> part_of(SubstituteJob<T> job, i64 first, i64 count) {
  job.count = min(count, job.count - first);
  job.a = job.a.from(first);
  job.pivots = job.pivots.from(first);
  job.b = job.b.from(first);
  return job;
}

template <class T>
bool are_interleaved(const SubstituteJob<T>& job) {
  return job.a.stride == 1 && job.count > 1;
}

template <class T>
void substitute_each(const SubstituteJob<T>& job, void* scratch) {
  for (i64 system = 0; system < job.count; ++system) {
    Substitution<T>(job, system).solve(job.b[system], scratch, lines_of(job.a, system + 1, 1, job.count));
  }
}

/// Calls solve(part, scratch) for parts of `size` systems.
template <class T, class Solve>
void share_parts(const CpuTeams& teams, const SubstituteJob<T>& job, i64 size, std::size_t bytes, const Solve& solve) {
  if (job.count <= size) {  // tickets would take a tenth of a tiny call
    teams.run(substitute_label, 1, bytes, [&](int /*team*/, void* scratch) {
      if (!job.failed()) {
        solve(job, scratch);
      }
    });
    return;
  }
  teams.share_nearby(substitute_label, ceil_div(job.count, size), bytes, [&](i64 item, void* scratch) {
    if (!job.failed()) {
      solve(part_of(job, item * size, size), scratch);
    }
  });
}

/// Takes `run` systems at a time, with one in each lane. Matrices that are not one entry apart are copied so.
template <class T>
void substitute_in_lanes(const CpuTeams& teams, const SubstituteJob<T>& job, int run) {
  const int n = job.a.rows;
  const bool copies = job.a.stride != 1;
  const i64 stride = interleaved_stride<T>(run);
  const std::size_t bytes = sizeof(T) * stride * n * (job.b.cols + (copies ? n : 0));
  const i64 size = run * tuning::cpu::grain(i64{n} * n * job.b.cols * run);
  share_parts(teams, job, size, bytes, [&](const SubstituteJob<T>& part, void* scratch) {
    for (i64 first = 0; first < part.count; first += run) {
      SubstituteJob<T> group = part_of(part, first, run);
      if (copies) {
        const Matrices<T> held = interleaved_at(static_cast<T*>(scratch) + stride * n * job.b.cols, job.a, stride);
        copy_matrices(group.a, held, static_cast<int>(group.count));
        group.a = held.read_only();
      }
      substitute_interleaved(group, static_cast<T*>(scratch));
    }
  });
}

/// The teams share groups of systems, and if those are few their sides.
template <class T>
void substitute_in_tiles(const CpuTeams& teams, const SubstituteJob<T>& job) {
  const int n = job.a.rows;
  const int sides = min(job.b.cols, tuning::cpu::staged_sides);
  const i64 parts = ceil_div(job.b.cols, sides);
  const i64 bytes = TiledSubstitution<T>::scratch_bytes(n, 1, sides);
  const i64 group = min(ceil_div(job.count, ceil_div(teams.concurrency(), parts)), staged_systems<T>(bytes));
  teams.share(substitute_label, ceil_div(job.count, group) * parts, bytes * group, [&](i64 item, void* scratch) {
    SubstituteJob<T> part = part_of(job, item / parts * group, group);
    const auto left = static_cast<int>(item % parts) * sides;
    part.b = part.b.block(0, left, n, min(sides, job.b.cols - left));
    if (!job.failed()) {
      TiledSubstitution<T>(part, scratch).solve();
    }
  });
}

template <class T>
void substitute_batch(const CpuTeams& teams, const SubstituteJob<T>& job) {
  const int n = job.a.rows;
  const i64 share = ceil_div(job.count, teams.concurrency());
  const bool few_sides = job.b.cols <= tuning::cpu::interleaved_sides(n, job.count >= kernels<T>().lanes);
  if (are_interleaved(job) && few_sides) {
    const i64 run = min(share, staged_systems<T>(sizeof(T) * n * job.b.cols));
    substitute_in_lanes(teams, job, kernels<T>().padded(static_cast<int>(run)));
    return;
  }
  if (are_interleaved(job)) {
    substitute_in_tiles(teams, job);
    return;
  }
  const bool suits_lanes = n <= tuning::cpu::interleaved_solve_order<T> && few_sides && job.count >= group_systems<T>;
  if (suits_fixed_order(job) && (is_real<T> || !suits_lanes)) {
    share_parts(teams, job, tuning::cpu::grain(i64{sizeof(T)} * n * n * job.b.cols), 0,
                [](const SubstituteJob<T>& part, void* /*scratch*/) { substitute_fixed_order(part); });
    return;
  }
  if (suits_lanes) {
    substitute_in_lanes(teams, job, 2 * group_systems<T>);
    return;
  }
  const i64 size = max<i64>(1, min(share / 4, 16 * tuning::cpu::grain(i64{n} * n * job.b.cols)));
  share_parts(teams, job, size, Substitution<T>::scratch_bytes(job.a, job.b.cols), substitute_each<T>);
}

/// Factors matrices of at most `small_order` one by one, and solves for b if that has columns.
template <class T>
class SmallLu {
 public:
  /// The factors are stored `in_turn` from that fraction.
  void solve(const FactorJob<T>& job, const Matrices<T>& b, double fraction) {
    for (i64 system = 0; system < job.count; ++system) {
      const Panel<T> panel(job.a[system].read_only(), panel_);
      const int status = panel.factor({pivots_}, job.pivoting, band_);
      in_turn(fraction, job.a.cols, [&](int first, int cols) {
        copy_block(panel.factors().block(0, first, job.a.rows, cols), job.a[system].block(0, first, job.a.rows, cols));
      });
      if (b.cols > 0) {
        Substitution<T>(panel.factors(), {pivots_}, false).solve(b[system], &band_);
      }
      report(job, system, {pivots_}, status, b[system]);
    }
  }

 private:
  static constexpr int order = tuning::cpu::small_order;

  int pivots_[order];
  BandScratch<T> band_;
  T panel_[Panel<T>::elements(order, order)];
};

template <class T>
inline constexpr std::size_t small_scratch_bytes = max(sizeof(InterleavedLu<T>), sizeof(SmallLu<T>));

/// The smallest systems go in groups that fill a vector, and the rest one by one.
template <class T>
void solve_small(const CpuTeams& teams, const FactorJob<T>& job, const Matrices<T>& b) {
  using Interleaved = InterleavedLu<T>;
  constexpr std::size_t bytes = small_scratch_bytes<T>;
  const bool in_lanes = max(job.a.rows, job.a.cols) <= Interleaved::order && b.cols <= Interleaved::most_sides;
  const Staging<T> staging(job.a.read_only(), b, in_lanes ? 1 : job.count / teams.concurrency());
  const int size = in_lanes ? Interleaved::systems : staging.systems();
  const i64 at_a_time = size * tuning::cpu::grain(i64{job.a.rows} * job.a.cols * (job.steps() + b.cols) * size);
  teams.share_nearby(
      "tessel::lu::small", ceil_div(job.count, at_a_time), bytes + staging.bytes(), [&](i64 item, void* scratch) {
        for (i64 first = item * at_a_time; first < min(job.count, (item + 1) * at_a_time); first += size) {
          const FactorJob<T> part = job.part(first, min<i64>(size, job.count - first));
          if (in_lanes && part.count == size) {
            const Lines later = lines_of(job.a.read_only(), first + size, size, job.count);
            static_cast<Interleaved*>(scratch)->solve(part, b.from(first), later);
          } else if (has_fixed_order(job.a) && b.cols <= tuning::cpu::fixed_order_sides) {
            solve_fixed_order(part, b.from(first));
          } else {
            staging.factor(job, b, first, size, after(scratch, bytes),
                           [&](const FactorJob<T>& held, const Matrices<T>& x) {
                             static_cast<SmallLu<T>*>(scratch)->solve(held, x, turn_of(held.a, first, job.count));
                           });
          }
        }
      });
}

}  // namespace tessel::detail::lu
