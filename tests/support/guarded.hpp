// A test input that is misaligned or strided, and notices stores outside it.
#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <vector>

#include "common/transfer.hpp"
#include "support/expect.hpp"

namespace tessel::test {

using app::download;
using app::upload;

struct Placement {
  std::size_t offset = 0;
  std::size_t stride = 1;
};

/// Aligned, misaligned and strided.
inline const std::vector<Placement> placements{{0, 1}, {3, 1}, {1, 3}};

template <class T, class Exec>
class Guarded {
 public:
  using View = Kokkos::View<T*, Kokkos::LayoutStride, typename Exec::memory_space>;

  explicit Guarded(const std::vector<T>& values, Placement placement = {})
      : size_(values.size()), first_(margin + placement.offset), stride_(placement.stride) {
    std::vector<T> all = filler();
    for (std::size_t i = 0; i < size_; ++i) {
      all.at(first_ + i * stride_) = values[i];
    }
    storage_ = upload<Exec>(all);
  }

  [[nodiscard]] View view() const { return View(storage_.data() + first_, Kokkos::LayoutStride(size_, stride_)); }

  /// The elements now. Fails the test if anything around or between them has changed.
  [[nodiscard]] std::vector<T> values() const {
    std::vector<T> all = download(storage_);
    std::vector<T> inside(size_);
    for (std::size_t i = 0; i < size_; ++i) {
      inside[i] = std::exchange(all[first_ + i * stride_], guard);
    }
    EXPECT_TRUE(same_bits(all, filler())) << "a store outside the View";
    return inside;
  }

 private:
  static constexpr std::size_t margin = 128;
  static constexpr T guard = 0x5A;

  [[nodiscard]] std::vector<T> filler() const { return std::vector<T>(first_ + size_ * stride_ + margin, guard); }

  std::size_t size_;
  std::size_t first_;
  std::size_t stride_;
  app::Vector<T, Exec> storage_;
};

}  // namespace tessel::test
