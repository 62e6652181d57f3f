// The same block of several systems, with one system in each SIMD lane, and the arithmetic on such blocks.
#pragma once

#include <tessel/detail/lu/job.hpp>

#include "backend/vector_loop.hpp"

namespace tessel::detail::block_tridiagonal {

/// An entry of each of `Lanes` systems. Real and imaginary parts lie apart.
template <class T, int Lanes>
struct alignas(Lanes * sizeof(T)) Pack {
  RealOf<T> parts[is_real<T> ? 1 : 2][Lanes];

  [[nodiscard]] T get(int lane) const {
    if constexpr (is_real<T>) {
      return parts[0][lane];
    } else {
      return {parts[0][lane], parts[1][lane]};
    }
  }

  void set(int lane, const T& x) {
    if constexpr (is_real<T>) {
      parts[0][lane] = x;
    } else {
      parts[0][lane] = x.real();
      parts[1][lane] = x.imag();
    }
  }

  /// Replaces each lane's entry x with change(x, lane).
  template <class Change>
  void each(const Change& change) {
    TESSEL_VECTOR_LOOP
    for (int lane = 0; lane < Lanes; ++lane) {
      set(lane, change(get(lane), lane));
    }
  }
};

/// By rows, in memory that it does not own.
template <class T, int Lanes>
class InterleavedBlock {
  using Entry = Pack<T, Lanes>;

 public:
  InterleavedBlock(Entry* entries, int rows, int cols) : entries_(entries), rows_(rows), cols_(cols) {}

  /// The blocks of further groups follow this one.
  [[nodiscard]] InterleavedBlock of(int group) const { return {row(group * rows_), rows_, cols_}; }

  /// These take the first `systems` of the matrices, for as many groups as they need.
  template <class Element>
  void load(const Matrices<Element>& from, int systems) const {
    each_entry(from, systems, [](const auto& given, Entry& held) {
      Entry copy = {};
      copy.each([&](const T& /*unset*/, int lane) { return given(lane); });
      held = copy;
    });
  }

  void store(const Matrices<T>& to, int systems) const {
    each_entry(to, systems, [](const auto& given, const Entry& held) {
      const Entry copy = held;  // which no store can change
      TESSEL_VECTOR_LOOP
      for (int lane = 0; lane < Lanes; ++lane) {
        given(lane) = copy.get(lane);
      }
    });
  }

  void subtract_product(const InterleavedBlock& l, const InterleavedBlock& u) const {
    for (int i = 0; i < rows_; ++i) {
      subtract_rows<1>(i, l.row(i), u, 0, l.cols_);
    }
  }

  /// `pivots` has an int for each lane at each step. note(lane, k) is called for a pivot that is zero or not finite.
  template <class Note>
  void factor(int* pivots, bool pivoting, const Note& note) const {
    for (int k = 0; k < rows_; ++k) {
      choose_pivots(k, pivoting ? rows_ : k + 1, pivots + k * Lanes);
      swap_rows(k, pivots + k * Lanes);
      const Entry pivot = row(k)[k];
      int unusable = 0;
      for (int lane = 0; lane < Lanes; ++lane) {
        unusable += lu::is_usable_pivot(pivot.get(lane)) ? 0 : 1;
      }
      for (int lane = 0; lane < Lanes && unusable > 0; ++lane) {
        if (!lu::is_usable_pivot(pivot.get(lane))) {
          note(lane, k);
        }
      }
      for (int i = k + 1; i < rows_; ++i) {
        if (unusable > 0) {
          row(i)[k].each([&](const T& x, int lane) { return lu::multiplier(x, pivot.get(lane)); });
        } else {
          row(i)[k].each([&](const T& x, int lane) { return quotient(x, pivot.get(lane)); });
        }
        subtract_rows<1>(i, row(i), *this, k, 1, k + 1);
      }
    }
  }

  /// Becomes the solution for which it is the right-hand side.
  void solve_with(const InterleavedBlock& factors, const int* pivots) const {
    for (int k = 0; k < rows_; ++k) {
      swap_rows(k, pivots + k * Lanes);
    }
    for (int i = 1; i < rows_; ++i) {
      subtract_rows<1>(i, factors.row(i), *this, 0, i);
    }
    for (int i = rows_ - 1; i >= 0; --i) {
      subtract_rows<-1>(i, factors.row(i), *this, rows_ - 1, rows_ - 1 - i);
      Entry pivot = factors.row(i)[i];
      pivot.each([](const T& x, int /*lane*/) { return all_finite(x) ? x : nan_of<T>(); });  // as lu::unknown_of does
      for (int j = 0; j < cols_; ++j) {
        row(i)[j].each([&](const T& x, int lane) { return quotient(x, pivot.get(lane)); });
      }
    }
  }

  /// Counts each lane's entries that are not finite, up to 1.
  void note_not_finite(int* found) const {
    for (i64 i = 0; i < i64{rows_} * cols_; ++i) {
      for (int lane = 0; lane < Lanes; ++lane) {
        found[lane] |= all_finite(entries_[i].get(lane)) ? 0 : 1;
      }
    }
  }

 private:
  [[nodiscard]] Entry* row(int i) const { return entries_ + i64{i} * cols_; }

  template <class Element, class Visit>
  void each_entry(const Matrices<Element> a, int systems, const Visit& visit) const {
    const InterleavedBlock held = *this;
    const auto walk = [&](int first_group, int end, const auto& place_of) {
      for (int i = 0; i < held.rows_; ++i) {
        for (int j = 0; j < held.cols_; ++j) {
          for (int group = first_group; group < end; ++group) {
            Element* const given = &a[group * Lanes](i, j);
            visit([&](int lane) -> Element& { return given[place_of(lane)]; }, held.of(group).row(i)[j]);
          }
        }
      }
    };
    const int adjacent = a.stride == 1 ? systems / Lanes : 0;
    if (adjacent > 0) {
      walk(0, adjacent, [](int lane) { return lane; });
    }
    for (int group = adjacent; group * Lanes < systems; ++group) {
      i64 places[Lanes];
      for (int lane = 0; lane < Lanes; ++lane) {
        places[lane] = min(lane, systems - group * Lanes - 1) * a.stride;
      }
      walk(group, group + 1, [&](int lane) { return places[lane]; });
    }
  }

  /// From column `j` on, subtracts l[k] times row k of u from row i, for `terms` values of k from `first` in steps of
  /// `Step`. A few entries at a time stay in registers.
  template <int Step, int Width = 4>
  void subtract_rows(int i, const Entry* l, const InterleavedBlock& u, int first, int terms, int j = 0) const {
    for (; j + Width <= cols_; j += Width) {
      Entry held[Width];
      __builtin_memcpy(held, row(i) + j, sizeof held);
      for (int k = first; k != first + terms * Step; k += Step) {
        const Entry* const others = u.row(k) + j;
        for (int c = 0; c < Width; ++c) {
          held[c].each([&](const T& x, int lane) { return minus_product(x, l[k].get(lane), others[c].get(lane)); });
        }
      }
      __builtin_memcpy(row(i) + j, held, sizeof held);
    }
    if constexpr (Width > 1) {
      subtract_rows<Step, Width / 2>(i, l, u, first, terms, j);
    }
  }

  void choose_pivots(int k, int end, int* pivots) const {
    using Signed = std::make_signed_t<BitsOf<RealOf<T>>>;  // AVX2 compares no others
    Signed best[Lanes] = {};
    Signed place[Lanes] = {};
    for (int i = k; i < end; ++i) {
      TESSEL_VECTOR_LOOP
      for (int lane = 0; lane < Lanes; ++lane) {
        const auto magnitude = static_cast<Signed>(pivot_magnitude(row(i)[k].get(lane)));
        place[lane] = magnitude > best[lane] ? i - k : place[lane];
        best[lane] = max(best[lane], magnitude);
      }
    }
    for (int lane = 0; lane < Lanes; ++lane) {
      pivots[lane] = k + static_cast<int>(place[lane]);
    }
  }

  void swap_rows(int k, const int* others) const {
    int differences = 0;
    for (int lane = 0; lane < Lanes; ++lane) {
      differences |= others[lane] ^ k;
    }
    for (int j = 0; j < cols_ && differences != 0; ++j) {
      for (int lane = 0; lane < Lanes; ++lane) {
        Entry& other = row(others[lane])[j];
        const T moved = other.get(lane);
        other.set(lane, row(k)[j].get(lane));
        row(k)[j].set(lane, moved);
      }
    }
  }

  Entry* entries_;
  int rows_;
  int cols_;
};

}  // namespace tessel::detail::block_tridiagonal
