// The inner loops of the CPU's banded solvers, each for one thread. kernels.cpp compiles them for every instruction
// set.
#pragma once

#include <tessel/detail/backend/cpu_chain.hpp>
#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::banded {

/// What a strip hands to the next.
struct Progress {
  int cols_end = 0;  // as in lu::eliminate
  int status = 0;
};

/// Where the left-looking LU keeps a finished strip's panel, and the strip that a thread works on.
template <class T>
struct StripLayout {
  /// A tile of the GEMM, or a vector of a column, may pass the last row by this much.
  static constexpr int padding = 16;

  int cols;
  /// How many earlier panels can reach a strip.
  int panels;

  BlockLayout panel;
  BlockLayout::Slot<T> multipliers;
  BlockLayout::Slot<int> first_steps;
  BlockLayout::Slot<int> pivots;
  BlockLayout::Slot<int> cols_ends;

  BlockLayout strip;
  BlockLayout::Slot<T> rows;
  BlockLayout::Slot<T> column;

  StripLayout(const lu::Band& band, int n, int strip_cols)
      : cols(strip_cols),
        panels(static_cast<int>(ceil_div(max(1, min(band.lower + band.upper, n)), cols))),
        multipliers(panel.add<T>(i64{cols + band.lower} * cols)),
        first_steps(panel.add<int>(cols + band.lower + padding)),
        pivots(panel.add<int>(cols)),
        cols_ends(panel.add<int>(cols)),
        rows(strip.add<T>((i64{panels + 1} * cols + band.lower + padding) * cols)),
        column(strip.add<T>(band.lower + 1 + padding)) {}
};

template <class T>
struct StripJob {
  Matrix<T> a;
  Strided<int> pivots;
  bool pivoting;
  lu::Band band;
  const StripLayout<T>& layout;
  char* panels;
  CpuChain<Progress>& chain;
};

/// A run of a sweep's steps. The columns of `a` and `b` are contiguous, and `a` has those from `begin` to `end`.
template <class T>
struct SweepSteps {
  Matrix<const T> a;  // from (begin, begin) on, though rows above may be read too
  int begin;
  int end;
  int width;
  Strided<const int> pivots;
  Matrix<T> b;
};

/// A block of the sweep with the transpose of L has at most this many steps.
inline constexpr int most_transposed_steps = 16;

/// Each has an element, or a block's row, for every row that a block reaches. The list lasts from run to run.
template <class T>
struct TransposedScratch {
  T* multipliers;
  int* sources;
  int* list;
};

template <class T>
struct Kernels {
  int strip_cols;
  /// Strips must be started in order.
  void (*factor_strip)(const StripJob<T>& job, int strip, void* scratch);

  void (*solve_lower)(const SweepSteps<T>& steps);
  void (*solve_upper)(const SweepSteps<T>& steps);
  void (*solve_upper_transposed)(const SweepSteps<T>& steps);
  /// A run begins at a multiple of `most_transposed_steps`.
  void (*solve_lower_transposed)(const SweepSteps<T>& steps, const TransposedScratch<T>& scratch);
};

/// The best that this processor runs.
template <class T>
const Kernels<T>& kernels();

}  // namespace tessel::detail::banded
