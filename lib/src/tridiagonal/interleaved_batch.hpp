// The Thomas algorithm of tridiagonal/in_order.hpp on an interleaved batch: one thread solves several systems at once,
// each in one lane of a pack. The forward sweep reads them a tile at a time, and leaves U in scratch for the backward
// one. With a plain number in place of the pack, it solves one system.
#pragma once

#include <tessel/detail/tridiagonal/in_order.hpp>

#include "tridiagonal/lane_columns.hpp"

namespace tessel::detail::tridiagonal {

template <class Number, class T>
class InterleavedSystems {
 public:
  static constexpr int lanes = lanes_of<Number>;
  static constexpr std::size_t scratch_bytes(int n) { return sizeof(Row) * n; }

  /// Takes the job's items from `first` on. Lanes that are left over repeat the last.
  InterleavedSystems(const TridiagonalJob<T>& job, i64 first, void* scratch)
      : job_(job), first_(first), n_(job.n()), rows_(static_cast<Row*>(scratch)) {}

  /// What SolveInOrder does.
  void run(const SolveInOrder<T>& /*step*/) {
    const LaneSystems<Number, T> systems = lane_systems();
    const bool usable = eliminate(systems, [](int /*first*/, int /*end*/, const Steps& /*steps*/) {});
    const Flag finite = job_.b.cols > 0 ? solve_backward(systems.sides()) : !Flag{};
    for (int s = 0; s < lanes; ++s) {
      const int status = usable ? 0 : status_of_pivots(s);
      job_.conclude(item(s), status == 0 && !lane(finite, s) ? n_ + 1 : status);
    }
  }

  /// What FactorInOrder does.
  void run(const FactorInOrder<T>& step) {
    const Planes planes = planes_of(step.factors);
    const bool usable = eliminate(lane_systems(), [&](int first, int end, Steps& steps) {
      for (int j = 0; j < 3; ++j) {
        planes.entries[j].write(first, end, plane(rows_ + first, j));
      }
      planes.entries[3].write(first, end, {steps.multipliers});
      for (int s = 0; s < lanes; ++s) {
        const Strided<u8> moved = step.factors.moved[item(s)].column(0);
        for (int i = first; i < end; ++i) {
          moved[i] = lane(steps.moves[i - first], s) ? 1 : 0;
        }
      }
    });
    for (int s = 0; s < lanes; ++s) {
      step.finish(item(s), {{lane(rows_[0][0], s)}}, usable ? 0 : status_of_pivots(s));
    }
  }

  /// What SolveWithFactors does.
  void run(const SolveWithFactors<T>& step) {
    const Planes planes = planes_of(step.factors);
    const LaneColumns<Number, T> sides([&](int s) { return job_.side_of(item(s)); });
    Strided<u8> moved[lanes];
    for (int s = 0; s < lanes; ++s) {
      moved[s] = step.factors.moved[job_.system_of(item(s))].column(0);
    }
    planes.entries[0].read(0, 1, plane(rows_, 0));
    sides.read(0, 1, plane(rows_, 3));
    Number waiting = rows_[0][3];
    Steps steps;
    for (int first = 1; first < n_; first += tile_rows) {
      const int end = min(first + tile_rows, n_);
      for (int j = 0; j < StoredFactors<T>::planes; ++j) {
        planes.entries[j].read(first, end, j < 3 ? plane(rows_ + first, j) : Strided<Number>{steps.multipliers});
        planes.entries[j].prefetch_next(first, end);
      }
      sides.read(first, end, plane(rows_ + first, 3));
      sides.prefetch_next(first, end);
      read_moves(moved, first, end, steps);
      for (int i = first; i < end; ++i) {
        rows_[i][3] = step_forward(waiting, rows_[i][3], steps.multipliers[i - first], steps.moves[i - first]);
      }
    }
    rows_[0][3] = waiting;
    solve_backward(sides);
  }

 private:
  using Flag = FlagOf<Number>;
  /// After elimination it is as in StoredFactors, with the right-hand side last.
  using Row = Number[4];

  struct Steps {
    Number multipliers[tile_rows];
    Flag moves[tile_rows];
  };

  struct Planes {
    LaneColumns<Number, T> entries[StoredFactors<T>::planes];
  };

  [[nodiscard]] i64 item(int s) const { return min(first_ + s, job_.items() - 1); }

  [[nodiscard]] LaneSystems<Number, T> lane_systems() const {
    TridiagonalSystem<T> systems[lanes];
    for (int s = 0; s < lanes; ++s) {
      systems[s] = job_[item(s)];
    }
    const int firsts[lanes] = {};
    return {systems, firsts, n_};
  }

  [[nodiscard]] Planes planes_of(const StoredFactors<T>& factors) const {
    const auto columns = [&](int j) {
      return LaneColumns<Number, T>([&](int s) { return factors.entries[job_.system_of(item(s))].column(j); });
    };
    return {{columns(0), columns(1), columns(2), columns(3)}};
  }

  static void read_moves(const Strided<u8> (&moved)[lanes], int first, int end, Steps& steps) {
    for (int s = 0; s < lanes; ++s) {
      for (int i = first; i < end; ++i) {
        set_lane(steps.moves[i - first], s, moved[s][i] != 0);
      }
    }
  }

  /// Calls keep(first, end, steps) after each tile. Returns whether all pivots of all lanes are usable.
  template <class Keep>
  bool eliminate(const LaneSystems<Number, T>& systems, const Keep& keep) {
    Row* const rows = rows_;
    WaitingRow<Number> waiting{};
    Flag usable = !Flag{};
    Steps steps;
    for (int tile = 0; tile < n_; tile += tile_rows) {
      const int first = max(tile, 1);
      const int end = min(tile + tile_rows, n_);
      systems.read(tile, end, rows);
      systems.prefetch_next(tile, end);
      if (tile == 0) {
        waiting.start(rows[0], job_.options.periodic);
      }
      for (int i = first; i < end; ++i) {
        const auto step = waiting.advance(rows[i]);
        usable = usable && is_usable_pivot(rows[i][0]);
        steps.multipliers[i - first] = step.multiplier;
        steps.moves[i - first] = step.moved;
      }
      keep(first, end, steps);
    }
    rows[0][0] = waiting.entries[0];
    rows[0][3] = waiting.entries[2];
    return all_lanes(usable && is_usable_pivot(rows[0][0]));
  }

  [[nodiscard]] int status_of_pivots(int s) const {
    int status = 0;
    for (int k = 0; k < n_; ++k) {
      status = lu::status_after(status, k, lane(rows_[k + 1 < n_ ? k + 1 : 0][0], s));
    }
    return status;
  }

  /// Returns which lanes' unknowns are all finite.
  Flag solve_backward(const LaneColumns<Number, T>& sides) const {
    const Row* const rows = rows_;
    Number x[3] = {Number{}, quotient(rows[0][3], rows[0][0]), Number{}};
    Flag finite = !Flag{};
    Number unknowns[tile_rows];
    for (int first = (n_ - 1) / tile_rows * tile_rows; first >= 0; first -= tile_rows) {
      const int end = min(first + tile_rows, n_);
      for (int i = end - 1; i >= first; --i) {
        unknowns[i - first] = x[1];
        finite = finite && all_finite(x[1]);
        if (i > 0) {
          step_back(rows[i], x);
        }
      }
      sides.write(first, end, {unknowns});
    }
    return finite;
  }

  const TridiagonalJob<T>& job_;
  i64 first_;
  int n_;
  Row* rows_;
};

}  // namespace tessel::detail::tridiagonal
