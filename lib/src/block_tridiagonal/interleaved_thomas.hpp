// Block-tridiagonal systems with small blocks on a CPU. A thread takes groups of systems through the steps of
// block_thomas.hpp, with one system in each SIMD lane, and copies a block row at a time to that layout in scratch.
#pragma once

#include <tessel/detail/block_tridiagonal/job.hpp>

#include "backend/fma_target.hpp"
#include "block_tridiagonal/interleaved_block.hpp"
#include "block_tridiagonal/prefetch.hpp"
#include "lu/cpu/staging.hpp"

namespace tessel::detail::block_tridiagonal {

/// Where systems are one entry apart, several groups go in step, so that each entry is read in a long run. Lanes that
/// have no system repeat the last.
template <class T, int Lanes>
class InterleavedThomas {
  using Entry = Pack<T, Lanes>;
  using Block = InterleavedBlock<T, Lanes>;

 public:
  static constexpr int most_groups = 16;

  /// For each group.
  static std::size_t scratch_bytes(const Job<T>& job) {
    return entries(job) * sizeof(Entry) + job.m() * Lanes * sizeof(int);
  }

  InterleavedThomas(const Job<T>& job, void* scratch)
      : job_(job),
        systems_(static_cast<int>(job.count)),
        groups_(static_cast<int>(ceil_div(job.count, Lanes))),
        free_(static_cast<Entry*>(scratch)),
        lower_(take(job.m())),
        diagonal_(job.factors() ? take(job.m()) : lower_),
        upper_(job.factors() ? take(job.m()) : lower_),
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
      subtract_product(x_, upper_, last_);
      put_sides(i);
    }
    for (int system = 0; system < systems_ && job_.factors(); ++system) {
      job_.status[system] = job_.final_status(status_[system], not_finite_[system] == 0);
    }
  }

 private:
  /// A solve from factors needs one block at a time.
  static i64 entries(const Job<T>& job) { return job.m() * ((job.factors() ? 3 : 1) * job.m() + 2 * i64{job.sides()}); }

  Block take(int cols) {
    const Block block(free_, job_.m(), cols);
    free_ += i64{job_.m()} * cols * groups_;
    return block;
  }

  template <class Visit>
  void each_group(const Visit& visit) const {
    for (int group = 0; group < groups_; ++group) {
      visit(group);
    }
  }

  /// Each step is compiled once, which keeps the build short.
  template <class Step>
  [[gnu::noinline]] void in_each_group(const Step& step) const {
    simd::with_fma([&] { each_group(step); });
  }
  [[gnu::noinline]] void load(const Block& to, const Matrices<const T>& from) const {
    simd::with_fma([&] { to.load(from, systems_); });
  }
  [[gnu::noinline]] void store(const Block& from, const Matrices<T>& to) const {
    simd::with_fma([&] { from.store(to, systems_); });
  }

  /// Loads block i, and has block `next` brought to the cache. No prefetcher follows so many streams.
  template <class Element>
  void fetch(const Block& to, const Blocks<Element>& blocks, int i, int next) const {
    load(to, blocks[i].read_only());
    if (next < 0 || next >= job_.n) {
      return;
    }
    const Matrices<const T> later = blocks[next].read_only();
    for (int j = 0; j < later.cols && later.stride == 1; ++j) {
      lu::prefetch_runs(lu::columns_of(later, systems_, j));
    }
    for (int system = 0; system < systems_ && later.stride != 1; ++system) {
      lu::Lines lines = lines_of(later[system]);
      lines.prefetch(lines.count);
    }
  }

  void subtract_product(const Block& c, const Block& l, const Block& u) const {
    in_each_group([&](int group) { c.of(group).subtract_product(l.of(group), u.of(group)); });
  }

  void solve_for(const Block& sides) const {
    in_each_group([&](int group) { sides.of(group).solve_with(diagonal_.of(group), pivots_of(group)); });
  }

  void forward(int i) {
    if (i > 0) {
      fetch(lower_, job_.lower, i, i + 1);
    }
    if (job_.sides() > 0) {
      fetch(x_, job_.b, i, i + 1);
    }
    if (job_.sides() > 0 && i > 0) {
      subtract_product(x_, lower_, last_);
    }
    fetch(diagonal_, job_.diagonal, i, i + 1);
    if (job_.factors()) {
      factor(i);
    } else {
      each_pivot(i, [](const int& given, int& held) { held = given; });
    }
    if (job_.sides() > 0) {
      solve_for(x_);
      put_sides(i);
    }
  }

  void factor(int i) {
    if (i > 0) {
      subtract_product(diagonal_, lower_, upper_);
    }
    in_each_group([&](int group) {
      int* const status = status_ + group * Lanes;
      diagonal_.of(group).factor(pivots_of(group), job_.pivoting,
                                 [&](int lane, int k) { status[lane] = job_.status_after(status[lane], i, k + 1); });
    });
    store(diagonal_, job_.diagonal[i]);
    each_pivot(i, [](int& given, const int& held) { given = held; });
    if (i + 1 < job_.n) {
      fetch(upper_, job_.upper, i, i + 1);
      solve_for(upper_);
      store(upper_, job_.upper[i]);
    }
  }

  [[nodiscard]] int* pivots_of(int group) const { return pivots_ + group * job_.m() * Lanes; }

  template <class Visit>
  void each_pivot(int i, const Visit& visit) const {
    const Matrices<int> given = job_.pivots[i];
    for (int k = 0; k < given.rows; ++k) {
      each_group([&](int group) {
        int* const held = pivots_of(group) + k * Lanes;
        for (int lane = 0; lane < Lanes; ++lane) {
          visit(given[min(group * Lanes + lane, systems_ - 1)](k, 0), held[lane]);
        }
      });
    }
  }

  /// An entry that is not finite at any step stays so.
  void put_sides(int i) {
    store(x_, job_.b[i]);
    if (job_.factors()) {
      each_group([&](int group) { x_.of(group).note_not_finite(not_finite_ + group * Lanes); });
    }
    swap_values(x_, last_);
  }

  const Job<T>& job_;
  int systems_;
  int groups_;
  Entry* free_;
  Block lower_;
  Block diagonal_;
  Block upper_;
  Block x_;
  Block last_;  // the sides of the block row that was taken last
  int* pivots_;
  int status_[most_groups * Lanes] = {};
  int not_finite_[most_groups * Lanes] = {};
};

}  // namespace tessel::detail::block_tridiagonal
