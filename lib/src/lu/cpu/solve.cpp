// The dense calls on a CPU. If there are enough systems, each thread takes whole ones; otherwise all share each.
#include <stdexcept>
#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/lu/condition_estimator.hpp>

#include "lu/cpu/blocked_lu.hpp"
#include "lu/cpu/interleaved_batch.hpp"
#include "lu/cpu/small.hpp"
#include "lu/each_scalar.hpp"
#include "lu/share_items.hpp"

namespace tessel::detail::lu {
namespace {

/// A team that is already running, for code that would otherwise launch several.
class OneTeam final : public CpuTeams {
 public:
  explicit OneTeam(void* scratch) : scratch_(scratch) {}

  [[nodiscard]] int concurrency() const override { return 1; }
  void* workspace(std::size_t /*bytes*/) override { throw std::logic_error("tessel: a team cannot allocate"); }

 private:
  void launch(const char* /*label*/, int /*teams*/, std::size_t /*scratch_bytes*/, CpuBody body) const override {
    body.call(body.object, 0, scratch_);
  }

  void* scratch_;
};

/// solve_lower for one column, walking the triangle along whichever lines are contiguous.
template <class T>
void solve_column(const Matrix<const T>& l, Strided<T> x, bool unit) {
  constexpr int block_rows = 8;
  for (int begin = 0; begin < l.rows; begin += block_rows) {
    const int end = min(begin + block_rows, l.rows);
    const auto subtract = [&](int top, int bottom, int first, int last) {
      for (int k = first; k < last; ++k) {
        const T unknown = x[k];
        for (int i = top; i < bottom; ++i) {
          x[i] = minus_product(x[i], l(i, k), unknown);
        }
      }
    };
    if (!l.column_major()) {
      subtract(begin, end, 0, begin);
    }
    for (int k = begin; k < end; ++k) {
      x[k] = unit ? x[k] : unknown_of(x[k], l(k, k));
      subtract(k + 1, l.column_major() ? l.rows : end, k, k + 1);
    }
  }
}

template <class T>
void substitute_by_columns(const Matrix<const T>& a, Strided<const int> pivots, const Matrix<T>& b, bool transposed) {
  if (!transposed) {
    permute_rows(SingleThread(), pivots, b, false);
  }
  for (int j = 0; j < b.cols; ++j) {
    solve_column(a, b.column(j), !transposed);
    solve_column(a.rotated(), b.upside_down().column(j), transposed);
  }
  if (transposed) {
    permute_rows(SingleThread(), pivots, b, true);
  }
}

template <class T>
bool is_small_matrix(const Matrix<T>& a) {
  return max(a.rows, a.cols) <= tuning::cpu::small_order;
}

template <class T>
int status_with_solution(int status, const Matrix<T>& x) {
  return status == 0 && !all_finite_in(x) ? x.rows + 1 : status;
}

/// Solves with a system's factors, and gives it its pivots and status.
template <class T>
void finish_small(const FactorJob<T>& job, const Matrices<T>& b, i64 system, Strided<int> pivots, int status) {
  for (int k = 0; k < job.steps() && job.pivots.data != nullptr; ++k) {
    job.pivots[system](k, 0) = pivots[k];
  }
  if (b.cols > 0) {
    substitute_by_columns(job.a[system].read_only(), pivots.read_only(), b[system], false);
    status = status_with_solution(status, b[system]);
  }
  job.status[system] = status;
}

/// Real systems go in groups that fill a vector, and the rest one by one.
template <class T>
void solve_small(const CpuTeams& teams, const FactorJob<T>& job, const Matrices<T>& b) {
  using Interleaved = InterleavedLu<RealOf<T>>;
  union Scratch {
    Interleaved interleaved;
    SmallEliminator<T> single;
  };
  const i64 groups = is_real<T> ? job.count / Interleaved::lanes : 0;
  const i64 work = i64{job.a.rows} * job.a.cols * (job.steps() + b.cols);
  share_items(
      teams, "tessel::lu::small", job.count - groups * (Interleaved::lanes - 1), work, sizeof(Scratch),
      [&](i64 item, void* memory) {
        if (item >= groups) {
          const i64 system = item + groups * (Interleaved::lanes - 1);
          int pivots[SmallEliminator<T>::order];
          const int status = static_cast<Scratch*>(memory)->single.factor(job.a[system], {pivots}, job.pivoting);
          finish_small(job, b, system, {pivots}, status);
        } else if constexpr (is_real<T>) {
          Interleaved& interleaved = static_cast<Scratch*>(memory)->interleaved;
          interleaved.factor(job.a.from(item * Interleaved::lanes), job.pivoting, item + 1 < groups);
          for (int lane = 0; lane < Interleaved::lanes; ++lane) {
            finish_small(job, b, item * Interleaved::lanes + lane, interleaved.pivots(lane), interleaved.status(lane));
          }
        }
      });
}

/// Calls solve(blocked, system, own_pivots) for each of the large systems.
template <class T, class Solve>
void for_large_systems(CpuTeams& teams, i64 count, const Matrix<const T>& a, const Solve& solve) {
  constexpr std::size_t scratch_bytes = sizeof(typename CpuBlockedLu<T>::Scratch);
  const int apart = count >= 2 * teams.concurrency() ? teams.concurrency() : 1;
  BlockLayout layout;
  const auto panels = layout.add<T>(CpuBlockedLu<T>::elements(a));
  const auto pivots = layout.add<int>(min(a.rows, a.cols));
  char* const block = static_cast<char*>(teams.workspace(layout.bytes() * apart));
  if (apart == 1) {
    for (i64 system = 0; system < count; ++system) {
      solve(CpuBlockedLu<T>(teams, panels.in(block), scratch_bytes), system, Strided<int>{pivots.in(block)});
    }
    return;
  }
  u64 ticket = 0;
  teams.run("tessel::lu::batch", apart, scratch_bytes, [&](int team, void* scratch) {
    const OneTeam one_team(scratch);
    char* const own = block + team * layout.bytes();
    for (i64 system = 0; (system = static_cast<i64>(add_relaxed(&ticket, u64{1}))) < count;) {
      solve(CpuBlockedLu<T>(one_team, panels.in(own), scratch_bytes), system, Strided<int>{pivots.in(own)});
    }
  });
}

}  // namespace

template <class T>
void cpu_substitute(CpuTeams& teams, const SubstituteJob<T>& job) {
  // A call whose error flag is set still launches, so that it allocates all that a real one does.
  if (is_small_matrix(job.a) || job.b.cols < tuning::cpu::least_rhs_to_pack) {
    share_items(teams, "tessel::lu::substitute", job.count * job.b.cols, i64{job.a.rows} * job.a.rows, 0,
                [&](i64 item, void* /*scratch*/) {
                  const i64 system = item / job.b.cols;
                  if (!job.failed()) {
                    substitute_by_columns(job.a[system], job.pivots[system].column(0),
                                          job.b[system].block(0, static_cast<int>(item % job.b.cols), job.b.rows, 1),
                                          job.transposed);
                  }
                });
    return;
  }
  for_large_systems(
      teams, job.count, job.a, [&](const CpuBlockedLu<T>& blocked, i64 system, Strided<int> /*own_pivots*/) {
        const Matrix<T> b = job.b[system];
        blocked.substitute(job.a[system], job.pivots[system].column(0), job.failed() ? Matrix<T>{} : b, job.transposed);
      });
}

template <class T>
void cpu_factor_and_solve(CpuTeams& teams, const FactorJob<T>& job, const Matrices<T>& b) {
  if (is_small_matrix(job.a)) {
    solve_small(teams, job, b);
    return;
  }
  for_large_systems(
      teams, job.count, job.a[0].read_only(), [&](const CpuBlockedLu<T>& blocked, i64 system, Strided<int> own_pivots) {
        const Strided<int> pivots = job.pivots.data != nullptr ? job.pivots[system].column(0) : own_pivots;
        const Matrix<const T> factors = job.a[system].read_only();
        const int status = blocked.factor(job.a[system], pivots, job.pivoting);
        if (b.cols >= tuning::cpu::least_rhs_to_pack) {
          blocked.substitute(factors, pivots.read_only(), b[system], false);
        } else {
          simd::with_fma([&] { substitute_by_columns(factors, pivots.read_only(), b[system], false); });
        }
        job.status[system] = status_with_solution(status, b[system]);
      });
}

/// A thread takes a system through all its rounds, while its factors are in the cache.
template <class T>
void cpu_condition(CpuTeams& teams, const ConditionJob<T>& job) {
  const int n = job.a.rows;
  share_items(teams, "tessel::lu::condition", job.count, 5 * i64{n} * n, n * sizeof(T), [&](i64 system, void* scratch) {
    const Strided<T> x{static_cast<T*>(scratch)};
    job.results[system] =
        estimate_condition(n, job.norm_of(system), job.is_singular(system), x.data, [&](bool transposed) {
          const Matrix<const T> a = transposed ? job.a[system].transposed() : job.a[system];
          solve_column(a, x, !transposed);
          solve_column(a.rotated(), x.reversed(n), transposed);
        });
  });
}

#define TESSEL_INSTANTIATE(T)                                       \
  template void cpu_condition(CpuTeams&, const ConditionJob<T>&);   \
  template void cpu_substitute(CpuTeams&, const SubstituteJob<T>&); \
  template void cpu_factor_and_solve(CpuTeams&, const FactorJob<T>&, const Matrices<T>&);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::lu
