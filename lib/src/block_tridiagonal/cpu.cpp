// Block-tridiagonal systems on a CPU. A thread takes as many systems as fill a cache line through the steps of
// job.hpp together, one in each SIMD lane, and copies a block row at a time to that layout in scratch. Systems
// that are left over, and those with large blocks, take the same code with one lane.
#include <tessel/detail/block_tridiagonal/job.hpp>
#include <tessel/detail/block_tridiagonal/tuning.hpp>
#include <tessel/detail/team/single_thread.hpp>

#include "block_tridiagonal/interleaved_block.hpp"
#include "lu/each_scalar.hpp"
#include "lu/share_items.hpp"

namespace tessel::detail::block_tridiagonal {
namespace {

template <class T, int Lanes>
class InterleavedThomas {
  using Entry = Pack<T, Lanes>;
  using Block = InterleavedBlock<T, Lanes>;

 public:
  static std::size_t scratch_bytes(const Job<T>& job) {
    return i64{job.m()} * ((3 * i64{job.m()} + 2 * i64{job.sides()}) * sizeof(Entry) + Lanes * sizeof(int));
  }

  InterleavedThomas(const Job<T>& job, i64 first_system, void* scratch)
      : job_(job),
        first_(first_system),
        free_(static_cast<Entry*>(scratch)),
        lower_(take(job.m())),
        diagonal_(take(job.m())),
        upper_(take(job.m())),
        x_(take(job.sides())),
        last_(take(job.sides())),
        pivots_(reinterpret_cast<int*>(free_)) {}

  void run() {
    for (int i = 0; i < job_.n; ++i) {
      forward(i);
    }
    for (int i = job_.n - 2; i >= 0 && job_.sides() > 0; --i) {
      fetch(upper_, job_.upper, i, i - 1);
      fetch(x_, job_.b, i, i - 1);
      x_.subtract_product(upper_, last_);
      put_sides(i);
    }
    for (int lane = 0; lane < Lanes && job_.factors(); ++lane) {
      job_.status[first_ + lane] = job_.final_status(status_[lane], not_finite_[lane] == 0);
    }
  }

 private:
  Block take(int cols) {
    const Block block(free_, job_.m(), cols);
    free_ += i64{job_.m()} * cols;
    return block;
  }

  /// Loads block i, and has block `next` brought to the cache. No prefetcher follows so many streams.
  template <class Element>
  void fetch(const Block& to, const Blocks<Element>& blocks, int i, int next) const {
    to.load(blocks[i].from(first_));
    if (Lanes == 1 || next < 0 || next >= job_.n) {
      return;
    }
    const Matrices<Element> a = blocks[next].from(first_);
    const i64 size = i64{a.rows} * a.cols;
    if (a.interleaved()) {
      SingleThread::each(a.rows, a.cols, false, [&](int row, int col) { __builtin_prefetch(&a[Lanes - 1](row, col)); });
    } else if (&a(a.rows - 1, a.cols - 1) - a.data < size) {
      for (int lane = 0; lane < Lanes; ++lane) {
        for (i64 entry = size - 1; entry >= 0; entry -= Lanes) {
          __builtin_prefetch(a[lane].data + entry);
        }
      }
    }
  }

  void forward(int i) {
    fetch(diagonal_, job_.diagonal, i, i + 1);
    if (i > 0) {
      fetch(lower_, job_.lower, i, i + 1);
    }
    if (job_.factors()) {
      factor(i);
    } else {
      each_pivot(i, [](const int& given, int& held) { held = given; });
    }
    if (job_.sides() > 0) {
      fetch(x_, job_.b, i, i + 1);
      if (i > 0) {
        x_.subtract_product(lower_, last_);
      }
      x_.solve_with(diagonal_, pivots_);
      put_sides(i);
    }
  }

  void factor(int i) {
    if (i > 0) {
      diagonal_.subtract_product(lower_, upper_);
    }
    diagonal_.factor(pivots_, job_.pivoting,
                     [&](int lane, int k) { status_[lane] = job_.status_after(status_[lane], i, k + 1); });
    diagonal_.store(job_.diagonal[i].from(first_));
    each_pivot(i, [](int& given, const int& held) { given = held; });
    if (i + 1 < job_.n) {
      fetch(upper_, job_.upper, i, i + 1);
      upper_.solve_with(diagonal_, pivots_);
      upper_.store(job_.upper[i].from(first_));
    }
  }

  template <class Visit>
  void each_pivot(int i, const Visit& visit) const {
    const Matrices<int> given = job_.pivots[i].from(first_);
    for (int k = 0; k < given.rows; ++k) {
      for (int lane = 0; lane < Lanes; ++lane) {
        visit(given[lane](k, 0), pivots_[k * Lanes + lane]);
      }
    }
  }

  /// An entry that is not finite at any step stays so.
  void put_sides(int i) {
    x_.store(job_.b[i].from(first_));
    if (job_.factors()) {
      x_.note_not_finite(not_finite_);
    }
    swap_values(x_, last_);
  }

  const Job<T>& job_;
  i64 first_;
  Entry* free_;
  Block lower_;
  Block diagonal_;
  Block upper_;
  Block x_;
  Block last_;  // the sides of the block row that was taken last
  int* pivots_;
  int status_[Lanes] = {};
  int not_finite_[Lanes] = {};
};

}  // namespace

template <class T>
void cpu_run(CpuTeams& teams, const Job<T>& job) {
  constexpr int lanes = 64 / sizeof(T);
  using Several = InterleavedThomas<T, lanes>;
  using One = InterleavedThomas<T, 1>;
  const i64 groups = job.m() <= tuning::interleaved_order ? job.count / lanes : 0;
  const i64 work = i64{job.n} * job.m() * job.m() * (groups > 0 ? lanes : 1);
  // A call whose error flag is set still launches, so that it allocates all that a real one does.
  lu::share_items(teams, "tessel::block_tridiagonal::small", job.count - groups * (lanes - 1), work,
                  groups > 0 ? Several::scratch_bytes(job) : One::scratch_bytes(job), [&](i64 item, void* scratch) {
                    if (job.failed()) {
                      return;
                    }
                    if (item < groups) {
                      Several(job, item * lanes, scratch).run();
                    } else {
                      One(job, item + groups * (lanes - 1), scratch).run();
                    }
                  });
}

#define TESSEL_INSTANTIATE(T) template void cpu_run(CpuTeams&, const Job<T>&);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::block_tridiagonal
