// A View of any type and rank, reduced to rows of bytes.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// Dimension 0 counts the rows. Strides are in bytes.
struct RowArray {
  static constexpr int max_rank = 8;
  char* data = nullptr;
  i64 element_bytes = 1;
  int rank = 1;
  i64 extents[max_rank] = {};
  i64 strides[max_rank] = {};

  [[nodiscard]] i64 row_bytes() const {
    i64 bytes = element_bytes;
    for (int d = 1; d < rank; ++d) {
      bytes *= extents[d];
    }
    return bytes;
  }
};

}  // namespace tessel::detail
