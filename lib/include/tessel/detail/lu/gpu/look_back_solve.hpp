// getrs for few right-hand sides, with both triangles in one launch.
//
// A warp takes 32 rows of one triangle, for one side. It looks back: as the unknowns of earlier rows are published, it
// subtracts their columns in order. Then it solves its diagonal block, and publishes its own. Warps draw their rows by
// ticket, so they wait only for warps that are running.
#pragma once

#include <tessel/detail/lu/gpu/lane_triangle.hpp>
#include <tessel/detail/lu/tuning.hpp>
#include <tessel/detail/team/exchange.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::lu {

/// The entries of each side of each system, as they pass from stage to stage. A later stage takes the place of an
/// earlier one, which all have read by then.
template <class T>
struct PublishedSides {
  enum Stage : u32 { given = 1, forward, backward };
  static constexpr int slots_per_entry = sizeof(T) / 4;
  struct Words {
    u32 words[slots_per_entry];
  };

  u64* memory;  // the ticket, and then the slots
  int n;

  static i64 words(const SubstituteJob<T>& job) { return 1 + job.count * job.b.cols * job.b.rows * slots_per_entry; }

  TESSEL_FUNCTION u64* ticket() const { return memory; }
  TESSEL_FUNCTION u64* slots(i64 side, int row) const { return memory + 1 + (side * n + row) * slots_per_entry; }

  TESSEL_FUNCTION void put(i64 side, int row, Stage stage, const T& entry) const {
    Words parts;
    __builtin_memcpy(&parts, &entry, sizeof(T));
    TESSEL_UNROLL
    for (int i = 0; i < slots_per_entry; ++i) {
      publish(slots(side, row) + i, stage, parts.words[i]);
    }
  }

  template <class Team>
  TESSEL_FUNCTION T await(const Team& team, i64 side, int row, Stage stage, bool patient) const {
    Words parts;
    receive(team, slots(side, row), stage, parts.words, patient);
    T entry{};
    __builtin_memcpy(static_cast<void*>(&entry), &parts, sizeof(T));
    return entry;
  }
};

/// Publishes b with its rows swapped.
template <class T>
struct PublishSides {
  SubstituteJob<T> job;
  PublishedSides<T> published;

  TESSEL_FUNCTION void operator()(i64 number) const {
    if (job.failed()) {
      return;
    }
    if (number == 0) {
      *published.ticket() = 0;
    }
    const i64 side = number / job.b.rows;
    const auto row = static_cast<int>(number % job.b.rows);
    const i64 system = side / job.b.cols;
    const int source = job.transposed ? row : source_of(row, job.pivots[system].column(0), 0, job.b.rows);
    published.put(side, row, published.given, job.b[system](source, static_cast<int>(side % job.b.cols)));
  }
};

template <class T>
struct LookBackSolve {
  static constexpr int threads = 128;
  static constexpr int teams_per_sm = 4;
  static constexpr int rows = min_lanes;
  static constexpr int at_once = tuning::panel<T>;

  struct Scratch {
    T diagonal[threads / min_lanes][rows * (rows + 1) / 2];  // by columns; a lane reads only what it wrote
    u64 ticket;
  };

  SubstituteJob<T> job;
  PublishedSides<T> published;

  TESSEL_FUNCTION i64 sides() const { return job.count * job.b.cols; }
  TESSEL_FUNCTION int blocks() const { return (job.a.rows + rows - 1) / rows; }
  TESSEL_FUNCTION i64 items() const { return 2 * sides() * blocks(); }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (job.failed()) {
      return;
    }
    if (team.rank() == 0) {
      scratch.ticket = add_relaxed(published.ticket(), u64{1});
    }
    team.barrier();  // the ticket is drawn before it is read
    if (const i64 item = static_cast<i64>(scratch.ticket) * team.warps() + team.warp(); item < items()) {
      const auto block = static_cast<int>(item / sides());
      solve_rows(team, scratch.diagonal[team.warp()], item % sides(), block >= blocks(), block % blocks() * rows);
    }
  }

 private:
  using Published = PublishedSides<T>;

  TESSEL_FUNCTION static int column_start(int k) { return k * (2 * rows - 1 - k) / 2; }

  /// The backward sweep is a forward one with the matrix rotated.
  template <class Team>
  TESSEL_FUNCTION void solve_rows(const Team& team, T* diagonal, i64 side, bool backward, int top) const {
    const int n = job.a.rows;
    const i64 system = side / job.b.cols;
    const int size = min(int{rows}, n - top);
    const int lane = min(team.lane(), size - 1);  // spare lanes repeat the last row
    const Matrix<const T> a = backward ? job.a[system].rotated() : job.a[system];
    const Strided<const T> own_row = a.transposed().column(top + lane);
    const auto place = [&](int row) { return backward ? n - 1 - row : row; };
    const auto stage = backward ? Published::backward : Published::forward;

    stage_diagonal(diagonal, own_row.from(top), team.lane() < size ? lane : -1);
    const auto entry = [&](int i, int j) {
      return i >= j && team.lane() < size ? diagonal[column_start(j) + i] : T{1};
    };
    const LaneTriangle<T, rows, 1, decltype(entry)> triangle{entry, size, backward == job.transposed};
    const PreparedDivisor<T> pivot = triangle.divisor(team, 0);
    const int row = place(top + lane);
    const int target = backward && job.transposed ? source_of(row, job.pivots[system].column(0), 0, n) : row;
    T column[1];
    T& x = column[0];
    x = published.await(team, side, row, backward ? Published::forward : Published::given, top > 0);
    TESSEL_UNROLL_BY(1)
    for (int first = 0; first < top; first += at_once) {
      T entries[at_once];
      TESSEL_UNROLL
      for (int k = 0; k < at_once; ++k) {
        entries[k] = own_row[first + k];
      }
      const T unknown =
          published.await(team, side, place(first + team.lane() % at_once), stage, top - first > 2 * rows);
      TESSEL_UNROLL
      for (int k = 0; k < at_once; ++k) {
        x = minus_product(x, entries[k], team.shuffle(unknown, k));
      }
    }
    triangle.solve_slot(team, column, 0, pivot);
    if (team.lane() < size) {
      published.put(side, row, stage, x);
      if (backward) {
        job.b[system](target, static_cast<int>(side % job.b.cols)) = x;
      }
      if (backward && job.status.data != nullptr && !all_finite(x)) {
        report_not_finite(&job.status[system], n);
      }
    }
  }

  TESSEL_FUNCTION static void stage_diagonal(T* diagonal, Strided<const T> row, int lane) {
    TESSEL_UNROLL_BY(1)
    for (int first = 0; first < rows; first += at_once) {
      T entries[at_once];
      TESSEL_UNROLL
      for (int k = 0; k < at_once; ++k) {
        entries[k] = first + k <= lane ? row[first + k] : T{};
      }
      TESSEL_UNROLL
      for (int k = 0; k < at_once; ++k) {
        if (first + k <= lane) {
          diagonal[column_start(first + k) + lane] = entries[k];
        }
      }
    }
  }
};

template <class Exec, class T>
void look_back_solve(const Exec& exec, const SubstituteJob<T>& job, const PublishedSides<T>& published) {
  const LookBackSolve<T> kernel{job, published};
  gpu_for_each<tuning::ItemLoop<8>>(exec, "tessel::lu::publish", kernel.sides() * job.a.rows,
                                    PublishSides<T>{job, published});
  launch_gpu(exec, "tessel::lu::look_back", ceil_div(kernel.items(), kernel.threads / device_of(exec).lanes), kernel);
}

}  // namespace tessel::detail::lu
