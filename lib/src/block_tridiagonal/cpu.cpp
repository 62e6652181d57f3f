// Block-tridiagonal systems on a CPU. Small blocks are interleaved (interleaved_thomas.hpp). With larger ones a thread
// takes a system through the dense kernels, and with the largest all threads share each dense call.
#include <new>
#include <utility>
#include <tessel/detail/block_tridiagonal/block_thomas.hpp>
#include <tessel/detail/block_tridiagonal/tuning.hpp>

#include "block_tridiagonal/interleaved_thomas.hpp"
#include "block_tridiagonal/thin_product.hpp"
#include "lu/block_product.hpp"
#include "lu/cpu/substitution.hpp"
#include "lu/each_scalar.hpp"

namespace tessel::detail::block_tridiagonal {
namespace {
int env(const char* n, int d) { return getenv(n) ? atoi(getenv(n)) : d; }
const int so = env("SO", 6);

/// The dense calls of block_thomas.hpp for one system. It is laid over scratch, of which a solve takes what follows.
template <class T>
class DenseByThread {
 public:
  static constexpr int order = lu::tuning::cpu::small_order;

  static std::size_t scratch_bytes(const Job<T>& job) {
    const Matrix<const T> a = job.diagonal.first.read_only();
    return sizeof(DenseByThread) + max(max(lu::Substitution<T>::scratch_bytes(a, job.m()), lu::Substitution<T>::scratch_bytes(a, job.sides())),
                                       sizeof(T) * lu::Panel<T>::elements(job.m(), job.m()));
  }

  explicit DenseByThread(int n) : n_(n) {}

  template <class Element>
  void expect(const Blocks<Element>& blocks, int i) {
    later_ = i >= 0 && i < n_ ? lines_of(blocks[i].read_only()[0]) : lu::Lines{};
  }

  void subtract_product(const Matrix<T>& c, const Matrix<const T>& l, const Matrix<const T>& u) {
    if (c.cols == 1 && c.row_stride == 1) {
      subtract_thin_product(c.data, l, u.data, std::exchange(later_, {}));
    } else {
      product_.subtract(c, l, u);
    }
  }

  void factor_and_solve(const lu::FactorJob<T>& job, const Matrices<T>& b) {
    const lu::Panel<T> panel(job.a.read_only(), reinterpret_cast<T*>(this + 1));
    panel.factor(job.pivots.column(0), job.pivoting, band_);
    lu::copy_block<T>(panel.factors(), job.a);
    substitute(lu::substitution_after(job, b));
  }

  void substitute(const lu::SubstituteJob<T>& job) {
    if (job.b.cols > 0) {
      lu::Substitution<T>(job, 0).solve(job.b, this + 1, std::exchange(later_, {}));
    }
  }

 private:
  int n_;
  lu::Lines later_;
  union {  // nothing is cleared
    lu::BlockProduct<T> product_;
    lu::BandScratch<T> band_;
  };
};

/// The same for all systems, by all threads.
template <class T>
struct DenseByTeams {
  CpuTeams& teams;
  i64 count;
  const int* error_flag;

  void subtract_product(const Matrices<T>& c, const Matrices<const T>& l, const Matrices<const T>& u) const {
    constexpr int rows = 96;
    const i64 parts = c.cols == 0 ? 0 : ceil_div(c.rows, rows);
    teams.share("tessel::block_tridiagonal::product", count * parts, sizeof(lu::BlockProduct<T>), [&](i64 item, void* scratch) {
      const i64 system = item / parts;
      const int top = static_cast<int>(item % parts) * rows;
      const int height = min(rows, c.rows - top);
      if (error_flag == nullptr || *error_flag == 0) {
        static_cast<lu::BlockProduct<T>*>(scratch)->subtract(c[system].block(top, 0, height, c.cols),
                                                             l[system].block(top, 0, height, l.cols), u[system]);
      }
    });
  }
  void factor_and_solve(const lu::FactorJob<T>& job, const Matrices<T>& b) const { lu::cpu_factor_and_solve(teams, job, b); }
  template <class Element>
  static void expect(const Blocks<Element>& /*blocks*/, int /*i*/) {}
  void substitute(const lu::SubstituteJob<T>& job) const { lu::cpu_substitute(teams, job); }
};

template <class T>
void run_by_teams(CpuTeams& teams, const Job<T>& job) {
  const int nothing_yet = 1;  // these two only allocate, so that nothing is changed if that fails
  DenseByTeams<T> dense{teams, job.count, &nothing_yet};
  lu::SubstituteJob<T> rehearsal = solve_for(job, job.factors() ? job.upper : job.b, 0);
  rehearsal.error_flag = &nothing_yet;
  dense.substitute(rehearsal);
  dense.subtract_product(job.diagonal[0], job.lower[0], job.upper[0].read_only());

  dense.error_flag = job.error_flag;
  run_block_thomas(dense, job);
  for (i64 system = 0; system < job.count && job.factors(); ++system) {
    job.status[system] = status_of(SingleThread(), job, system);
  }
}

template <class T>
void run_by_thread(const Job<T>& job, i64 system, void* scratch) {
  if (job.m() <= so) {
    InterleavedThomas<T, 1>(job, system, 1, scratch).run();
    return;
  }
  run_block_thomas(*new (scratch) DenseByThread<T>(job.n), job.of(system));
  if (job.factors()) {
    job.status[system] = status_of(SingleThread(), job, system);
  }
}

}  // namespace

/// A call whose error flag is set still launches, so that it allocates all that a real one does.
template <class T>
void cpu_run(CpuTeams& teams, const Job<T>& job) {
  if (job.m() > DenseByThread<T>::order) {
    run_by_teams(teams, job);
    return;
  }
  constexpr int lanes = 64 / sizeof(T);
  using Several = InterleavedThomas<T, lanes>;
  const bool adjacent = job.diagonal.first.stride == 1;
  const int most_order = adjacent ? env("AO", 128) : job.factors() ? env("LO", 12) : env("QO", 8);
  const i64 rest = job.count % lanes < (adjacent ? 2 : lanes / 2) ? job.count % lanes : 0;
  const i64 in_lanes = job.m() <= most_order ? job.count - rest : 0;
  const i64 fitting = min<i64>(Several::most_groups, env("GB", 512 << 10) / Several::scratch_bytes(job));
  const i64 groups = adjacent ? max<i64>(1, min(fitting, ceil_div(in_lanes, lanes * teams.concurrency()))) : 1;
  const i64 runs = ceil_div(in_lanes, groups * lanes);
  const std::size_t bytes = max(max(in_lanes > 0 ? groups * Several::scratch_bytes(job) : 0, InterleavedThomas<T, 1>::scratch_bytes(job)),
                                DenseByThread<T>::scratch_bytes(job));
  const i64 items = runs + job.count - in_lanes;
  const i64 at_a_time = lu::tuning::cpu::grain(i64{job.n} * job.m() * job.m() * (in_lanes > 0 ? groups * lanes : 1));
  teams.share("tessel::block_tridiagonal::small", ceil_div(items, at_a_time), bytes, [&](i64 share, void* scratch) {
    for (i64 item = share * at_a_time; item < min(items, (share + 1) * at_a_time) && !job.failed(); ++item) {
      if (const i64 first = item * groups * lanes; item < runs) {
        Several(job, first, static_cast<int>(min(groups * lanes, in_lanes - first)), scratch).run();
      } else {
        run_by_thread(job, in_lanes + item - runs, scratch);
      }
    }
  });
}

#define TESSEL_INSTANTIATE(T) template void cpu_run(CpuTeams&, const Job<T>&);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::block_tridiagonal
