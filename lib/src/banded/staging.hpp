// Where the systems of a batch are one entry apart, as in LayoutLeft, a thread copies a few apart and works on those.
#pragma once

#include <tessel/detail/banded/storage.hpp>

#include "lu/cpu/staging.hpp"

namespace tessel::detail::banded {

template <class T>
class Staging {
 public:
  /// For one of so many threads, which share `count` systems.
  Staging(const Matrices<const T>& a, const lu::Band& band, const Matrices<T>& b, i64 count, int threads)
      : band_(band),
        band_entries_(i64{storage_of(a).rows} * a.cols + gap),
        side_entries_(i64{b.rows} * b.cols + gap),
        count_(count),
        copies_(a.stride == 1 && count > 1 && bytes_of_one() <= lu::tuning::cpu::most_staged_bytes / 2),
        systems_(copies_ ? max<i64>(1, min(count / threads, lu::staged_systems<T>(bytes_of_one()))) : 1) {}

  /// How many systems to take at a time.
  [[nodiscard]] i64 systems() const { return systems_; }
  [[nodiscard]] std::size_t bytes() const { return copies_ ? systems_ * bytes_of_one() : 0; }

  /// Whether the copy of a band, or of b, has contiguous columns.
  [[nodiscard]] bool has_columns(const Matrices<const T>& a) const { return is_contiguous(storage_of(a)); }
  [[nodiscard]] bool has_columns(const Matrices<T>& b) const { return is_contiguous(b.read_only()); }

  /// Calls solve(a, b) on `count` systems, which are the batch's from `first` on, or on copies of them. Unless its
  /// entries are const, it may change `a`.
  template <class Entry, class Solve>
  void run(const Matrices<Entry>& a, const Matrices<T>& b, i64 first, int count, void* memory,
           const Solve& solve) const {
    if (!copies_) {
      solve(a, b);
      return;
    }
    const Matrices<Entry> given = storage_of(a);
    const Matrices<T> held = lu::compact_at<T>(static_cast<T*>(memory), given.read_only(), band_entries_);
    const Matrices<T> x = lu::compact_at<T>(held.data + count * band_entries_, b.read_only(), side_entries_);
    lu::copy_matrices(given.read_only(), held, count);
    lu::copy_matrices(b.read_only(), x, count);
    if constexpr (std::is_const_v<Entry>) {
      solve(unskewed(held.read_only(), band_), x);
    } else {
      solve(unskewed(held, band_), x);
      lu::copy_matrices_in_turn(lu::turn_of(a, first, count_), held.read_only(), given, count);
    }
    lu::copy_matrices(x.read_only(), b, count);
  }

 private:
  static constexpr int gap = 64 / sizeof(T);  // between copies, which spreads them over the cache's sets

  [[nodiscard]] i64 bytes_of_one() const { return (band_entries_ + side_entries_) * i64{sizeof(T)}; }
  [[nodiscard]] bool is_contiguous(const Matrices<const T>& a) const {
    return copies_ ? a.column_major() : a.row_stride == 1;
  }

  /// The inverse of `unskewed`.
  template <class Entry>
  [[nodiscard]] Matrices<Entry> storage_of(const Matrices<Entry>& a) const {
    const int reach = band_.lower + band_.upper;
    return {{&a(-reach, 0), band_.lower + reach + 1, a.cols, a.row_stride, a.row_stride + a.col_stride}, a.stride};
  }

  lu::Band band_;
  i64 band_entries_;
  i64 side_entries_;
  i64 count_;
  bool copies_;
  i64 systems_;
};

}  // namespace tessel::detail::banded
