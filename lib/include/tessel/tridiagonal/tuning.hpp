// Sizes for the tridiagonal solvers.
#pragma once

namespace tessel::detail::tridiagonal_tuning {

// These three define the result.

/// A longer system is partitioned. One thread of a GPU takes about 0.3 ms for this many rows.
inline constexpr int longest_in_order = 1024;
/// Rows in a part, and parts that are joined at a time. A thread holds their pivot rows in its registers.
inline constexpr int part_rows = 8;
inline constexpr int parts_joined = 4;

/// Rows that a thread loads together. Elimination in order keeps its state once for so many, and does them again on the
/// way back, which moves a third less memory than storing U.
template <class T>
inline constexpr int chunk_rows = sizeof(T) <= 8 ? 8 : 4;

}  // namespace tessel::detail::tridiagonal_tuning
