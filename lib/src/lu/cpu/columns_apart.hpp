// For matrices that are one entry apart and too large or too few to stage. If column j of all is one piece of memory,
// transposing that piece in place gives each matrix contiguous columns.
#pragma once

#include "lu/cpu/staging.hpp"

namespace tessel::detail::lu {

template <class T>
class ColumnsApart {
 public:
  ColumnsApart(const Matrices<T>& a, i64 count, bool wanted)
      : given_(a),
        count_(wanted && count > 1 && count <= INT32_MAX && a.cols > 0 && a.stride == 1 && a.row_stride == count
                   ? static_cast<int>(count)
                   : 0) {}

  [[nodiscard]] bool moves() const { return count_ > 0; }
  [[nodiscard]] std::size_t scratch_bytes() const { return sizeof(T) * count_ * given_.rows; }

  /// As they lie between `separate` and `restore`.
  [[nodiscard]] Matrices<T> matrices() const {
    const Matrix<T> first = column_major_matrix(given_.data, given_.rows, given_.cols, given_.col_stride);
    return moves() ? Matrices<T>{first, given_.rows} : given_;
  }

  /// The launch asks for `least_bytes` of scratch, so that no later one can fail.
  void separate(const CpuTeams& teams, std::size_t least_bytes) const {
    move(teams, given_, matrices(), max(least_bytes, scratch_bytes()));
  }
  void restore(const CpuTeams& teams) const { move(teams, matrices(), given_, scratch_bytes()); }

 private:
  void move(const CpuTeams& teams, const Matrices<T>& from, const Matrices<T>& to, std::size_t bytes) const {
    if (!moves()) {
      return;
    }
    const int sharing = teams.teams_for(from.cols, 1);
    teams.run("tessel::lu::transpose", sharing, bytes, [&](int team, void* scratch) {
      const Share share(from.cols, team, sharing);
      for (auto j = static_cast<int>(share.begin); j < share.begin + share.size; ++j) {
        Matrix<T> held = columns_of(from, count_, j);
        held.data = static_cast<T*>(__builtin_memcpy(scratch, held.data, scratch_bytes()));
        copy_block(held.read_only(), columns_of(to, count_, j));
      }
    });
  }

  Matrices<T> given_;
  int count_;
};

}  // namespace tessel::detail::lu
