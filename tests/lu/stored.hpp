// Batches of matrices on a space, in each kind of layout, between guards.
#pragma once

#include <array>
#include <vector>

#include "lu/plain_lu.hpp"
#include "support/guarded.hpp"

namespace tessel::test {

/// `rows` is LayoutRight and `interleaved` LayoutLeft.
enum class Storage { columns, rows, interleaved, gaps };
inline constexpr std::array storages{Storage::columns, Storage::rows, Storage::interleaved, Storage::gaps};

template <class T>
using Batch = std::vector<Dense<T>>;

template <class T, class Make>
Batch<T> batch_of(int count, const Make& make) {
  Batch<T> all;
  for (int system = 0; system < count; ++system) {
    all.push_back(make(system));
  }
  return all;
}

/// Of one matrix at least.
template <class T, class Exec>
class Stored {
  using Part = RealOf<T>;
  static constexpr std::size_t parts_in_one = std::is_same_v<T, Part> ? 1 : 2;
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutStride, typename Exec::memory_space>;

 public:
  explicit Stored(const Batch<T>& all, Storage storage = Storage::columns)
      : count_(all.size()),
        rows_(all[0].rows),
        cols_(all[0].cols),
        strides_(strides_of(storage)),
        size_(count_ * rows_ * cols_ * (storage == Storage::gaps ? 2 : 1)),
        memory_(parts_of(all), {parts_in_one, 1}) {}

  [[nodiscard]] View<T***> matrices() const {
    return View<T***>(data(), Kokkos::LayoutStride(count_, strides_[0], rows_, strides_[1], cols_, strides_[2]));
  }
  [[nodiscard]] View<T**> columns() const {
    return View<T**>(data(), Kokkos::LayoutStride(count_, strides_[0], rows_, strides_[1]));
  }
  [[nodiscard]] View<T*> scalars() const { return View<T*>(data(), Kokkos::LayoutStride(count_, strides_[0])); }
  /// These three are of the first system.
  [[nodiscard]] View<T**> matrix() const {
    return View<T**>(data(), Kokkos::LayoutStride(rows_, strides_[1], cols_, strides_[2]));
  }
  [[nodiscard]] View<T*> column() const { return View<T*>(data(), Kokkos::LayoutStride(rows_, strides_[1])); }
  [[nodiscard]] Kokkos::View<T, typename Exec::memory_space> scalar() const {
    return Kokkos::View<T, typename Exec::memory_space>(data());
  }

  /// Bit for bit, gaps too. With `any_zero`, the sign of a zero is not compared.
  [[nodiscard]] testing::AssertionResult holds(const Batch<T>& expected, bool any_zero = false) const {
    std::vector<Part> got = memory_.values();
    const std::vector<Part> wanted = parts_of(expected);
    for (std::size_t i = 0; i < got.size() && any_zero; ++i) {
      got[i] = got[i] == wanted[i] ? wanted[i] : got[i];
    }
    return same_bits(got, wanted, Nans::all_equal);
  }

  [[nodiscard]] Batch<T> values() const {
    const std::vector<Part> parts = memory_.values();
    Batch<T> all(count_, {static_cast<int>(rows_), static_cast<int>(cols_)});
    for_each_entry([&](std::size_t system, std::size_t entry, std::size_t part) {
      std::memcpy(static_cast<void*>(&all[system].entries[entry]), &parts[part], sizeof(T));
    });
    return all;
  }

 private:
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(memory_.view().data()); }

  [[nodiscard]] std::array<std::size_t, 3> strides_of(Storage storage) const {
    const std::size_t size = rows_ * cols_;
    switch (storage) {
      case Storage::rows:
        return {size, cols_, 1};
      case Storage::interleaved:
        return {1, count_, count_ * rows_};
      case Storage::gaps:
        return {2 * size, 2, 2 * rows_};
      default:
        return {size, 1, rows_};
    }
  }

  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (std::size_t system = 0; system < count_; ++system) {
      for (std::size_t entry = 0; entry < rows_ * cols_; ++entry) {
        const std::size_t place = system * strides_[0] + entry % rows_ * strides_[1] + entry / rows_ * strides_[2];
        visit(system, entry, place * parts_in_one);
      }
    }
  }

  [[nodiscard]] std::vector<Part> parts_of(const Batch<T>& all) const {
    std::vector<Part> parts(size_ * parts_in_one, 77);
    for_each_entry([&](std::size_t system, std::size_t entry, std::size_t part) {
      std::memcpy(&parts[part], &all[system].entries[entry], sizeof(T));
    });
    return parts;
  }

  std::size_t count_;
  std::size_t rows_;
  std::size_t cols_;
  std::array<std::size_t, 3> strides_;
  std::size_t size_;
  Guarded<Part, Exec> memory_;
};

/// `count` columns of n ints that no call would leave.
template <class Exec>
Stored<int, Exec> unset_ints(std::size_t count, int n = 1, Storage storage = Storage::columns) {
  return Stored<int, Exec>(Batch<int>(count, {n, 1, std::vector<int>(n, -5)}), storage);
}

inline Batch<int> statuses(const std::vector<int>& values) {
  return batch_of<int>(static_cast<int>(values.size()), [&](int system) { return Dense<int>{1, 1, {values[system]}}; });
}

template <class T>
Batch<T> random_batch(int count, int rows, int cols) {
  return batch_of<T>(count, [&](int s) { return random_matrix<T>(rows, cols, rows + s); });
}

}  // namespace tessel::test
