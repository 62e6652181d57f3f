// The bytes of a View, and whether two Views share one.
#pragma once

#include <cstdint>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// An element, repeated along each dimension.
class Footprint {
 public:
  static constexpr int max_rank = 8;

  /// Offsets 0, stride, ..., last * stride.
  struct Axis {
    i64 stride;
    i64 last;
  };

  /// Axes past the rank are neither cleared nor copied, which would take a tenth of a tiny call's time.
  Footprint() {}  // NOLINT(modernize-use-equals-default): `{}` would then clear them
  Footprint(const Footprint& other) { *this = other; }
  Footprint& operator=(const Footprint& other) {  // NOLINT(bugprone-unhandled-self-assignment,cert-oop54-cpp)
    begin_ = other.begin_;
    element_bytes_ = other.element_bytes_;
    span_ = other.span_;
    rank_ = other.rank_;
    for (int d = 0; d < rank_; ++d) {
      axes_[d] = other.axes_[d];
    }
    return *this;
  }
  ~Footprint() = default;

  /// With one element. An unallocated View has no bytes, even if its rank is 0.
  void start(const void* element, i64 bytes) {
    begin_ = static_cast<i64>(reinterpret_cast<std::intptr_t>(element));
    element_bytes_ = bytes;
    span_ = element != nullptr ? bytes : 0;
    rank_ = 0;
  }

  void repeat(i64 extent, i64 stride_bytes) {
    if (extent == 0) {
      span_ = 0;
    } else if (span_ > 0 && extent > 1 && stride_bytes > 0) {
      axes_[rank_++] = {stride_bytes, extent - 1};
      span_ += (extent - 1) * stride_bytes;
    }
  }

  /// Exact, for any ranks and strides.
  [[nodiscard]] bool overlaps(const Footprint& other) const {
    const bool spans_meet = max(begin_, other.begin_) < min(begin_ + span_, other.begin_ + other.span_);
    return spans_meet && shares_a_byte(other);
  }

 private:
  [[nodiscard]] bool shares_a_byte(const Footprint& other) const;

  i64 begin_ = 0;
  i64 element_bytes_ = 0;
  i64 span_ = 0;
  int rank_ = 0;
  Axis axes_[max_rank];
};

}  // namespace tessel::detail
