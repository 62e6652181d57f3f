// Batched getrs for small matrices that have several right-hand sides, with a thread for each side.
//
// A team stages a few systems in scratch. Each thread then solves in its own column of that, some rows at a time, and
// meets no other until the solutions are stored.
#pragma once

#include <tessel/detail/backend/launch_roomy.hpp>
#include <tessel/detail/lu/gpu/staged_matrices.hpp>
#include <tessel/detail/lu/job.hpp>
#include <tessel/detail/lu/tuning.hpp>

namespace tessel::detail::lu {

/// What a team holds of a job. Strides are odd, so that a line in any direction spreads over the banks.
template <class T>
struct SidesShare {
  int n;
  int sides;
  int systems = 1;

  TESSEL_FUNCTION int row_stride() const { return n | 1; }
  TESSEL_FUNCTION int matrix_stride() const { return (n * row_stride()) | 1; }
  TESSEL_FUNCTION int side_stride() const { return (systems * sides) | 1; }
  /// Of the factors and the sides, which the pivots follow.
  TESSEL_FUNCTION int elements() const { return systems * matrix_stride() + n * side_stride(); }
  [[nodiscard]] int words() const { return elements() * static_cast<int>(sizeof(T) / sizeof(u32)) + systems * n; }
};

template <class T>
class ManySides {
 public:
  static constexpr int threads = tuning::most_sides_in_a_team;
  static constexpr int teams_per_sm = sizeof(T) <= 8 ? 8 : 4;
  using Scratch = OnlyWords;

  static SidesShare<T> least_share(int n, int sides) {
    return {n, static_cast<int>(ceil_div(sides, ceil_div(sides, threads)))};
  }

  ManySides(const SubstituteJob<T>& job, const Device& device)
      : job_(job),
        share_(share_of(job, device)),
        side_parts_(static_cast<int>(ceil_div(job.b.cols, share_.sides))),
        factors_(job.a, {share_.systems, share_.n, share_.n}, {share_.matrix_stride(), share_.row_stride(), 1}),
        sides_(job.b, {share_.systems, share_.n, share_.sides}, {share_.sides, share_.side_stride(), 1}),
        pivots_(job.pivots, {share_.systems, share_.n, 1}, {share_.n, 1, 1}) {}

  [[nodiscard]] i64 teams() const { return ceil_div(job_.count, share_.systems) * side_parts_; }
  [[nodiscard]] int words() const { return share_.words(); }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (job_.failed()) {
      return;
    }
    const i64 first = i64{team.index() / side_parts_} * share_.systems;
    const int first_side = team.index() % side_parts_ * share_.sides;
    const auto systems = static_cast<int>(min<i64>(share_.systems, job_.count - first));
    const int sides = min(share_.sides, job_.b.cols - first_side);
    T* const b = &job_.b[first](0, first_side);
    T* const a = reinterpret_cast<T*>(words_after(scratch));
    T* const x = a + share_.systems * share_.matrix_stride();
    int* const pivots = reinterpret_cast<int*>(a + share_.elements());
    factors_.template start_copies<threads>(team.rank(), job_.a[first].data, systems, share_.n, a);
    sides_.template start_copies<threads>(team.rank(), b, systems, sides, x);
    pivots_.template start_copies<threads>(team.rank(), job_.pivots[first].data, systems, 1, pivots);
    end_copy_batch();
    await_copy_batches<0>();
    team.barrier();  // the systems are staged before they are solved

    if (const int system = team.rank() / share_.sides; system < systems && team.rank() % share_.sides < sides) {
      solve_side(a + system * share_.matrix_stride(), pivots + system * share_.n, x + team.rank());
      if (job_.status.data != nullptr && !is_finite_side(x + team.rank())) {
        report_not_finite(&job_.status[first + system], share_.n);
      }
    }
    team.barrier();  // the sides are solved before they are stored
    sides_.template store<threads>(team.rank(), b, systems, sides, x);
  }

 private:
  /// A team takes as many systems as it has threads for, unless that leaves an SM too few teams.
  static SidesShare<T> share_of(const SubstituteJob<T>& job, const Device& device) {
    SidesShare<T> share = least_share(job.a.rows, job.b.cols);
    const i64 fitting = tuning::words_for_many_sides / share.words();
    const i64 spread = ceil_div(job.count, i64{device.sms} * teams_per_sm);
    share.systems = static_cast<int>(max<i64>(1, min(min(fitting, spread), i64{threads / share.sides})));
    return share;
  }

  TESSEL_FUNCTION bool is_finite_side(const T* x) const {
    bool finite = true;
    for (int i = 0; i < share_.n; ++i) {
      finite = all_hold(finite, all_finite(x[i * share_.side_stride()]));
    }
    return finite;
  }

  TESSEL_FUNCTION void solve_side(const T* a, const int* pivots, T* x) const {
    const int last = share_.n - 1;
    const int stride = share_.side_stride();
    TESSEL_UNROLL_BY(1)
    for (int k = 0; k <= last && !job_.transposed; ++k) {
      swap_values(x[k * stride], x[pivots[k] * stride]);
    }
    TESSEL_UNROLL_BY(1)
    for (int way = 1; way >= -1; way -= 2) {
      const int corner = way > 0 ? 0 : last;
      solve_triangle(a + corner * (share_.row_stride() + 1), x + corner * stride, way, (way > 0) != job_.transposed);
    }
    TESSEL_UNROLL_BY(1)
    for (int k = last; k >= 0 && job_.transposed; --k) {
      swap_values(x[k * stride], x[pivots[k] * stride]);
    }
  }

  /// The lower one, or with a `way` of -1 the upper one from its last corner.
  TESSEL_FUNCTION void solve_triangle(const T* a, T* x, int way, bool unit) const {
    constexpr int together = 4;
    const int n = share_.n;
    const int stride = way * share_.side_stride();
    TESSEL_UNROLL_BY(1)
    for (int top = 0; top < n; top += together) {
      const T* rows[together];
      T rest[together];
      TESSEL_UNROLL
      for (int i = 0; i < together; ++i) {
        rows[i] = a + min(top + i, n - 1) * way * share_.row_stride();
        rest[i] = x[min(top + i, n - 1) * stride];
      }
      TESSEL_UNROLL_BY(4)
      for (int k = 0; k < top; ++k) {
        const T unknown = x[k * stride];
        TESSEL_UNROLL
        for (int i = 0; i < together; ++i) {
          rest[i] = minus_product(rest[i], rows[i][k * way], unknown);
        }
      }
      TESSEL_UNROLL
      for (int j = 0; j < together; ++j) {
        if (const int k = top + j; k < n) {
          const T unknown = unit ? T{rest[j]} : unknown_of(rest[j], rows[j][k * way]);
          x[k * stride] = unknown;
          TESSEL_UNROLL
          for (int i = j + 1; i < together; ++i) {
            rest[i] = minus_product(rest[i], rows[i][k * way], unknown);
          }
        }
      }
    }
  }

  SubstituteJob<T> job_;
  SidesShare<T> share_;
  int side_parts_;
  StagedMatrices<const T> factors_;
  StagedMatrices<T> sides_;
  StagedMatrices<const int> pivots_;
};

/// Whether the kernel can take such systems, and is the quickest.
template <class Exec, class T>
bool takes_many_sides(const Exec& exec, const SubstituteJob<T>& job) {
  return tuning::are_many_sides<T>(job.count, job.a.rows, job.b.cols, job.b.interleaved()) &&
         ManySides<T>::least_share(job.a.rows, job.b.cols).words() <= most_scratch_words(exec);
}

template <class Exec, class T>
void substitute_many_sides(const Exec& exec, const SubstituteJob<T>& job) {
  const ManySides<T> kernel(job, device_of(exec));
  launch_roomy(exec, "tessel::lu::many_sides", kernel.teams(), kernel, kernel.words());
}

}  // namespace tessel::detail::lu
