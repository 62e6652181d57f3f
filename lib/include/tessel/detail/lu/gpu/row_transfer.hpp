// Moves a row of a matrix to and from each thread's registers. If the matrix is stored by rows, a few lanes move 64
// bytes of each of their rows together, and transpose them with shuffles.
#pragma once

#include <tessel/detail/core/strided.hpp>

namespace tessel::detail::lu {

template <class T>
inline constexpr int transfer_group = min<int>(8, 64 / sizeof(T));

/// Afterwards lane i of a group has in values[j] what lane j had in values[i].
template <class Team, class T, int Group>
TESSEL_FUNCTION void transpose_among_lanes(const Team& team, T (&values)[Group]) {
  TESSEL_UNROLL
  for (int distance = 1; distance < Group; distance *= 2) {
    const bool upper = (team.lane() & distance) != 0;
    TESSEL_UNROLL
    for (int j = 0; j < Group; ++j) {
      if ((j & distance) == 0) {
        const T got = team.shuffle(upper ? T(values[j]) : T(values[j + distance]), team.lane() ^ distance);
        values[j] = upper ? got : T(values[j]);
        values[j + distance] = upper ? T(values[j + distance]) : got;
      }
    }
  }
}

/// All lanes call it, for rows that follow each other. Past the matrix come zeros.
template <class Team, class T, int Width>
TESSEL_FUNCTION void load_row(const Team& team, T (&entries)[Width], const Matrix<T>& a, int row) {
  constexpr int group = transfer_group<T>;
  if (a.column_major()) {
    TESSEL_UNROLL
    for (int j = 0; j < Width; ++j) {
      entries[j] = row < a.rows && j < a.cols ? a(row, j) : T{};
    }
    return;
  }
  const int own = team.lane() % group;
  T values[Width / group][group];
  TESSEL_UNROLL
  for (int j = 0; j < Width; ++j) {
    const int i = row - own + j % group;
    const int col = j / group * group + own;
    values[j / group][j % group] = i < a.rows && col < a.cols ? a(i, col) : T{};
  }
  TESSEL_UNROLL
  for (int part = 0; part < Width / group; ++part) {
    transpose_among_lanes(team, values[part]);
    TESSEL_UNROLL
    for (int j = 0; j < group; ++j) {
      entries[part * group + j] = values[part][j];
    }
  }
}

/// All lanes call it, for any rows. One whose row is negative stores nothing.
template <class Team, class T, class EntryAt>
TESSEL_FUNCTION void store_row(const Team& team, const Matrix<T>& a, int row, const EntryAt& entry_at) {
  constexpr int group = transfer_group<T>;
  if (a.column_major()) {
    TESSEL_UNROLL_BY(8)
    for (int j = 0; j < (row >= 0 ? a.cols : 0); ++j) {
      a(row, j) = entry_at(j);
    }
    return;
  }
  const int own = team.lane() % group;
  int rows[group];
  TESSEL_UNROLL
  for (int i = 0; i < group; ++i) {
    rows[i] = team.shuffle(row, team.lane() - own + i);
  }
  TESSEL_UNROLL_BY(1)
  for (int first = 0; first < a.cols; first += group) {
    T values[group];
    TESSEL_UNROLL
    for (int j = 0; j < group; ++j) {
      values[j] = row >= 0 && first + j < a.cols ? entry_at(first + j) : T{};
    }
    transpose_among_lanes(team, values);
    TESSEL_UNROLL
    for (int i = 0; i < group; ++i) {
      if (rows[i] >= 0 && first + own < a.cols) {
        a(rows[i], first + own) = values[i];
      }
    }
  }
}

}  // namespace tessel::detail::lu
