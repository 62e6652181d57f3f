// The Thomas algorithm with partial pivoting, as LAPACK's gtsv, gttrf and gttrs, by one thread for each system.
//
// A forward sweep eliminates, and a backward one substitutes. Unlike gtsv it leaves the diagonals as they are, and
// stores no U: the forward sweep keeps a checkpoint for each chunk of rows, from which the backward one eliminates the
// chunk again.
#pragma once

#include <tessel/detail/tridiagonal/job.hpp>

namespace tessel::detail::tridiagonal {

/// The row that waits for its pivot, by its two entries and its right-hand side.
template <class T>
struct WaitingRow {
  T entries[3];

  TESSEL_FUNCTION void start(const T (&row)[4], bool periodic) {
    entries[0] = periodic ? plus(plus(row[0], row[1]), row[2]) : row[1];  // such a system has one unknown
    entries[1] = row[2];
    entries[2] = row[3];
  }

  TESSEL_FUNCTION void keep_or_restore(Strided<T> place, bool keep) {
    TESSEL_UNROLL
    for (int j = 0; j < 3; ++j) {
      keep ? place[j] = entries[j] : entries[j] = place[j];
    }
  }

  struct Step {
    T multiplier;
    FlagOf<T> moved;
  };

  /// Takes in the next row of the system, and leaves there the pivot row of the unknown before.
  TESSEL_FUNCTION Step advance(T (&row)[4]) {
    Front<T, 2, 4> front{{{entries[0], entries[1], T{}, entries[2]}, {row[0], row[1], row[2], row[3]}}};
    const FlagOf<T> moved = front.eliminate(0);
    copy_row(front.rows[0], row);
    TESSEL_UNROLL
    for (int j = 0; j < 3; ++j) {
      entries[j] = front.rows[1][j + 1];
    }
    return {front.rows[1][0], moved};
  }
};

/// Repeats a step of WaitingRow on the right-hand sides alone. Returns the pivot row's.
template <class T>
TESSEL_FUNCTION T step_forward(T& waiting, T side, T multiplier, FlagOf<T> moved) {
  T pivots_side = either(moved, side, waiting);
  waiting = minus_product(either(moved, waiting, side), multiplier, pivots_side);
  return pivots_side;
}

/// Solves a pivot row. x[1] and x[2] are the two unknowns after its own, and then move back by one.
template <class T>
TESSEL_FUNCTION void step_back(const T (&row)[4], T (&x)[3]) {
  const T solved = solve_row(row, 0, x);
  x[2] = x[1];
  x[1] = solved;
}

/// Calls visit(slot, i) for the rows i of a chunk that are below n, in either order.
template <int Chunk, bool Backward = false, class Visit>
TESSEL_FUNCTION void for_chunk(int chunk, int n, const Visit& visit) {
  TESSEL_UNROLL
  for (int step = 0; step < Chunk; ++step) {
    const int slot = Backward ? Chunk - 1 - step : step;
    if (chunk * Chunk + slot < n) {
      visit(slot, chunk * Chunk + slot);
    }
  }
}

/// The rows that a thread holds, each with its right-hand side last.
template <class T>
using ChunkRows = T[tuning::chunk_rows<T>][4];

template <class T>
TESSEL_FUNCTION constexpr int chunks_of(i64 n) {
  return static_cast<int>(ceil_div(n, tuning::chunk_rows<T>));
}

struct IgnoreSteps {
  template <class Step>
  TESSEL_FUNCTION void operator()(int /*slot*/, int /*i*/, const Step& /*step*/) const {}
};

/// Turns a chunk's rows into pivot rows, and calls visit(slot, i, step) after each. Returns the status after them.
template <class T, class Visit>
TESSEL_FUNCTION int eliminate_chunk(const TridiagonalSystem<T>& system, int chunk, ChunkRows<T>& rows,
                                    WaitingRow<T>& waiting, int status, const Visit& visit) {
  for_chunk<tuning::chunk_rows<T>>(chunk, system.n, [&](int slot, int i) {
    if (slot == 0 && chunk == 0) {
      waiting.start(rows[0], system.periodic);
    } else {
      const auto step = waiting.advance(rows[slot]);
      status = lu::status_after(status, i - 1, rows[slot][0]);
      visit(slot, i, step);
    }
  });
  return status;
}

/// Stores the unknowns of a chunk of pivot rows, the last of which is in x[1]. Returns whether they are finite.
template <class T>
TESSEL_FUNCTION bool solve_chunk(Strided<T> b, int n, int chunk, const ChunkRows<T>& rows, T (&x)[3]) {
  bool finite = true;
  for_chunk<tuning::chunk_rows<T>, true>(chunk, n, [&](int slot, int i) {
    b[i] = x[1];
    finite = finite && all_finite(x[1]);
    if (i > 0) {
      step_back(rows[slot], x);
    }
  });
  return finite;
}

template <class T>
struct SolveInOrder {
  static constexpr int chunk_rows = tuning::chunk_rows<T>;

  TridiagonalJob<T> job;
  T* workspace;
  bool interleave;  // the items' workspaces

  /// The first and the last chunk need no state kept.
  TESSEL_FUNCTION static constexpr i64 workspace_of_item(i64 n) { return 3 * i64{max(chunks_of<T>(n) - 2, 0)}; }

  TESSEL_FUNCTION void operator()(i64 item) const {
    const TridiagonalSystem<T> system = job[item];
    const int n = system.n;
    const int last = chunks_of<T>(n) - 1;
    const Strided<T> kept =
        interleave ? Strided<T>{workspace + item, job.items()} : Strided<T>{workspace + item * workspace_of_item(n)};
    WaitingRow<T> waiting{};
    T x[3] = {};  // the unknown being solved, and the two after it
    int status = 0;
    bool finite = true;
    TESSEL_UNROLL_BY(1)
    for (int visit = 0; visit <= (system.b.data != nullptr ? 2 * last : last); ++visit) {
      const int chunk = visit <= last ? visit : 2 * last - visit;
      ChunkRows<T> rows;
      system.load(chunk * chunk_rows, system.n, rows);
      if (chunk > 0 && chunk < last) {
        waiting.keep_or_restore(kept.from(3 * (chunk - 1)), visit < last);
      }
      status = eliminate_chunk(system, chunk, rows, waiting, status, IgnoreSteps());
      if (visit == last) {
        status = lu::status_after(status, n - 1, waiting.entries[0]);
        x[1] = quotient(waiting.entries[2], waiting.entries[0]);
      }
      if (visit >= last && system.b.data != nullptr) {
        finite = solve_chunk(system.b, n, chunk, rows, x) && finite;
      }
    }
    job.conclude(item, status == 0 && !finite ? n + 1 : status);
  }
};

/// For each row i > 0, the pivot row of unknown i - 1 and the step that made it. Row 0 has the last pivot; or NaN if
/// the status is not 0, which then spreads to every unknown.
template <class T>
struct StoredFactors {
  static constexpr int planes = 4;  // three of the pivot row, and the multiplier

  Matrices<T> entries;  // n x planes
  Matrices<u8> moved;
};

template <class T>
struct FactorInOrder {
  TridiagonalJob<T> job;
  StoredFactors<T> factors;

  TESSEL_FUNCTION void operator()(i64 item) const {
    const TridiagonalSystem<T> system = job[item];
    WaitingRow<T> waiting{};
    int status = 0;
    for (int chunk = 0; chunk < chunks_of<T>(system.n); ++chunk) {
      ChunkRows<T> rows;
      system.load(chunk * tuning::chunk_rows<T>, system.n, rows);
      status = factor_chunk(item, system, chunk, rows, waiting, status);
    }
    finish(item, waiting, lu::status_after(status, system.n - 1, waiting.entries[0]));
  }

  TESSEL_FUNCTION int factor_chunk(i64 item, const TridiagonalSystem<T>& system, int chunk, ChunkRows<T>& rows,
                                   WaitingRow<T>& waiting, int status) const {
    const Matrix<T> entries = factors.entries[item];
    const Matrix<u8> moved = factors.moved[item];
    return eliminate_chunk(system, chunk, rows, waiting, status,
                           [&](int slot, int i, const typename WaitingRow<T>::Step& step) {
                             moved(i, 0) = step.moved ? 1 : 0;
                             TESSEL_UNROLL
                             for (int j = 0; j < 4; ++j) {
                               entries(i, j) = j < 3 ? rows[slot][j] : step.multiplier;
                             }
                           });
  }

  TESSEL_FUNCTION void finish(i64 item, const WaitingRow<T>& last, int status) const {
    factors.entries[item](0, 0) = status == 0 ? last.entries[0] : nan_of<T>();
    job.status_of(item) = status;
  }
};

/// One right-hand side, and the factors of its system. Between the two sweeps, b(i) holds the right-hand side of row i
/// of the factors.
template <class T>
struct FactoredSystem {
  static constexpr int chunk_rows = tuning::chunk_rows<T>;

  int n;
  Strided<T> b;
  Matrix<T> entries;
  Matrix<u8> moved;

  /// What the forward sweep reads of a chunk.
  struct Steps {
    T sides[chunk_rows] = {};
    T multipliers[chunk_rows] = {};
    bool moves[chunk_rows] = {};
  };

  TESSEL_FUNCTION Steps load_steps(int chunk) const {
    Steps steps;
    for_later_rows(chunk, [&](int slot, int i) {
      steps.sides[slot] = b[i];
      steps.multipliers[slot] = entries(i, 3);
      steps.moves[slot] = moved(i, 0) != 0;
    });
    return steps;
  }

  TESSEL_FUNCTION void take_steps(int chunk, const Steps& steps, T& waiting) const {
    for_later_rows(chunk, [&](int slot, int i) {
      b[i] = step_forward(waiting, steps.sides[slot], steps.multipliers[slot], steps.moves[slot]);
    });
  }

  TESSEL_FUNCTION void load_pivot_rows(int chunk, ChunkRows<T>& rows) const {
    for_later_rows(chunk, [&](int slot, int i) {
      TESSEL_UNROLL
      for (int j = 0; j < 4; ++j) {
        rows[slot][j] = j < 3 ? entries(i, j) : b[i];
      }
    });
  }

  /// All but row 0.
  template <class Visit>
  TESSEL_FUNCTION void for_later_rows(int chunk, const Visit& visit) const {
    for_chunk<chunk_rows>(chunk, n, [&](int slot, int i) {
      if (i > 0) {
        visit(slot, i);
      }
    });
  }
};

template <class T>
struct SolveWithFactors {
  TridiagonalJob<T> job;  // for its b
  StoredFactors<T> factors;

  TESSEL_FUNCTION FactoredSystem<T> system_of(i64 item) const {
    return {job.n(), job.side_of(item), factors.entries[job.system_of(item)], factors.moved[job.system_of(item)]};
  }

  TESSEL_FUNCTION void operator()(i64 item) const {
    const FactoredSystem<T> system = system_of(item);
    const int chunks = chunks_of<T>(system.n);
    T waiting = system.b[0];
    for (int chunk = 0; chunk < chunks; ++chunk) {
      system.take_steps(chunk, system.load_steps(chunk), waiting);
    }
    T x[3] = {T{}, quotient(waiting, system.entries(0, 0)), T{}};
    for (int chunk = chunks - 1; chunk >= 0; --chunk) {
      ChunkRows<T> rows = {};
      system.load_pivot_rows(chunk, rows);
      solve_chunk(system.b, system.n, chunk, rows, x);
    }
  }
};

}  // namespace tessel::detail::tridiagonal
