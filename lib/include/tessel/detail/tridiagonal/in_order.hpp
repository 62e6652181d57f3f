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
    bool moved;
  };

  /// Takes in the next row of the system, and leaves there the pivot row of the unknown before.
  TESSEL_FUNCTION Step advance(T (&row)[4]) {
    Front<T, 2, 4> front{{{entries[0], entries[1], T{}, entries[2]}, {row[0], row[1], row[2], row[3]}}};
    const bool moved = front.eliminate(0);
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
TESSEL_FUNCTION T step_forward(T& waiting, T side, T multiplier, bool moved) {
  const T pivots_side = moved ? side : waiting;
  waiting = minus_product(moved ? waiting : side, multiplier, pivots_side);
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

template <class T>
struct SolveInOrder {
  static constexpr int chunk_rows = tuning::chunk_rows<T>;

  TridiagonalJob<T> job;
  T* workspace;
  bool interleave;  // the items' workspaces

  TESSEL_FUNCTION static constexpr int chunks(i64 n) { return static_cast<int>(ceil_div(n, chunk_rows)); }
  /// The first and the last chunk need no state kept.
  TESSEL_FUNCTION static constexpr i64 workspace_of_item(i64 n) { return 3 * i64{max(chunks(n) - 2, 0)}; }

  TESSEL_FUNCTION void operator()(i64 item) const {
    const TridiagonalSystem<T> system = job[item];
    const int n = system.n;
    const int last = chunks(n) - 1;
    const Strided<T> kept =
        interleave ? Strided<T>{workspace + item, job.items()} : Strided<T>{workspace + item * workspace_of_item(n)};
    WaitingRow<T> waiting{};
    T x[3] = {};  // the unknown being solved, and the two after it
    int status = 0;
    bool finite = true;
    TESSEL_UNROLL_BY(1)
    for (int visit = 0; visit <= (system.b.data != nullptr ? 2 * last : last); ++visit) {
      const int chunk = visit <= last ? visit : 2 * last - visit;
      T rows[chunk_rows][4];
      system.load(chunk * chunk_rows, system.n, rows);
      if (chunk > 0 && chunk < last) {
        waiting.keep_or_restore(kept.from(3 * (chunk - 1)), visit < last);
      }
      for_chunk<chunk_rows>(chunk, n, [&](int slot, int i) {
        if (slot == 0 && chunk == 0) {
          waiting.start(rows[0], system.periodic);
        } else {
          waiting.advance(rows[slot]);
          status = lu::status_after(status, i - 1, rows[slot][0]);
        }
      });
      if (visit == last) {
        status = lu::status_after(status, n - 1, waiting.entries[0]);
        x[1] = quotient(waiting.entries[2], waiting.entries[0]);
      }
      if (visit >= last && system.b.data != nullptr) {
        solve_backward(system, chunk, rows, x, finite);
      }
    }
    job.conclude(item, status == 0 && !finite ? n + 1 : status);
  }

 private:
  TESSEL_FUNCTION static void solve_backward(const TridiagonalSystem<T>& system, int chunk,
                                             const T (&rows)[chunk_rows][4], T (&x)[3], bool& finite) {
    for_chunk<chunk_rows, true>(chunk, system.n, [&](int slot, int i) {
      system.b[i] = x[1];
      finite = finite && all_finite(x[1]);
      if (i > 0) {
        step_back(rows[slot], x);
      }
    });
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
    constexpr int chunk_rows = tuning::chunk_rows<T>;
    const TridiagonalSystem<T> system = job[item];
    const Matrix<T> entries = factors.entries[item];
    WaitingRow<T> waiting{};
    int status = 0;
    for (int chunk = 0; chunk * chunk_rows < system.n; ++chunk) {
      T rows[chunk_rows][4];
      system.load(chunk * chunk_rows, system.n, rows);
      for_chunk<chunk_rows>(chunk, system.n, [&](int slot, int i) {
        if (slot == 0 && chunk == 0) {
          waiting.start(rows[0], system.periodic);
          return;
        }
        const auto step = waiting.advance(rows[slot]);
        status = lu::status_after(status, i - 1, rows[slot][0]);
        rows[slot][3] = step.multiplier;
        factors.moved[item](i, 0) = step.moved ? 1 : 0;
        TESSEL_UNROLL
        for (int j = 0; j < 4; ++j) {
          entries(i, j) = rows[slot][j];
        }
      });
    }
    status = lu::status_after(status, system.n - 1, waiting.entries[0]);
    entries(0, 0) = status == 0 ? waiting.entries[0] : nan_of<T>();
    job.status[item] = status;
  }
};

/// Between its two sweeps, b(i) holds the right-hand side of row i of the factors.
template <class T>
struct SolveWithFactors {
  TridiagonalJob<T> job;  // for its b
  StoredFactors<T> factors;

  TESSEL_FUNCTION void operator()(i64 item) const {
    constexpr int chunk_rows = tuning::chunk_rows<T>;
    const int n = job.b.rows;
    const int chunks = SolveInOrder<T>::chunks(n);
    const Strided<T> b = job.side_of(item);
    const Matrix<T> entries = factors.entries[job.system_of(item)];
    const Matrix<u8> moved = factors.moved[job.system_of(item)];
    T waiting = b[0];
    for (int chunk = 0; chunk < chunks; ++chunk) {
      T sides[chunk_rows] = {};
      T multipliers[chunk_rows] = {};
      bool moves[chunk_rows] = {};
      for_later_rows(chunk, n, [&](int slot, int i) {
        sides[slot] = b[i];
        multipliers[slot] = entries(i, 3);
        moves[slot] = moved(i, 0) != 0;
      });
      for_later_rows(chunk, n, [&](int slot, int i) {
        b[i] = step_forward(waiting, sides[slot], multipliers[slot], moves[slot]);
      });
    }
    T x[3] = {T{}, quotient(waiting, entries(0, 0)), T{}};
    for (int chunk = chunks - 1; chunk >= 0; --chunk) {
      T rows[chunk_rows][4] = {};
      for_later_rows(chunk, n, [&](int slot, int i) {
        TESSEL_UNROLL
        for (int j = 0; j < 4; ++j) {
          rows[slot][j] = j < 3 ? entries(i, j) : b[i];
        }
      });
      for_later_rows<true>(chunk, n, [&](int slot, int i) {
        b[i] = x[1];
        step_back(rows[slot], x);
      });
    }
    b[0] = x[1];
  }

 private:
  /// All but row 0.
  template <bool Backward = false, class Visit>
  TESSEL_FUNCTION static void for_later_rows(int chunk, int n, const Visit& visit) {
    for_chunk<tuning::chunk_rows<T>, Backward>(chunk, n, [&](int slot, int i) {
      if (i > 0) {
        visit(slot, i);
      }
    });
  }
};

}  // namespace tessel::detail::tridiagonal
