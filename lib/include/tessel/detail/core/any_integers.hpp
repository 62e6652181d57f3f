// A sequence of integers whose type is known only at run time, so that one kernel serves all index types.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// The commonest kind, which is read with no branch.
struct ContiguousInts {
  const int* data;

  TESSEL_FUNCTION i64 operator[](i64 i) const { return data[i]; }
  TESSEL_FUNCTION bool is_less(i64 i, i64 j) const { return data[i] < data[j]; }
};

struct AnyIntegers {
  void* data = nullptr;
  i64 stride = 1;
  int bytes = 8;
  bool is_signed = true;

  /// An unsigned value above 2^63 - 1 reads as that.
  TESSEL_FUNCTION i64 operator[](i64 i) const {
    if (bytes == 4) {
      return widened<u32>(i);
    }
    if (bytes == 8) {
      const auto value = static_cast<i64>(at<u64>(i));
      return is_signed || value >= 0 ? value : INT64_MAX;
    }
    return bytes == 2 ? widened<u16>(i) : widened<u8>(i);
  }

  [[nodiscard]] TESSEL_FUNCTION bool are_ints() const { return bytes == 4 && is_signed && stride == 1; }

  /// Returns read(these, or the same as ContiguousInts).
  template <class Read>
  TESSEL_FUNCTION auto simplified(const Read& read) const {
    return are_ints() ? read(ContiguousInts{static_cast<const int*>(data)}) : read(*this);
  }

  /// Copies `count` of them, from `first` on.
  void read(i64 first, i64 count, i64* to) const {
    const AnyIntegers own = *this;  // which no store can alias
    for (i64 i = 0; own.are_ints() && i < count; ++i) {
      to[i] = static_cast<const int*>(own.data)[first + i];
    }
    for (i64 i = 0; !own.are_ints() && i < count; ++i) {
      to[i] = own[first + i];
    }
  }

  /// Whether element i is less than element j, as the type compares them.
  TESSEL_FUNCTION bool is_less(i64 i, i64 j) const {
    return i != j && (bytes == 8 && !is_signed ? at<u64>(i) < at<u64>(j) : (*this)[i] < (*this)[j]);
  }

  TESSEL_FUNCTION void set(i64 i, i64 value) const {
    if (bytes == 4) {
      at<u32>(i) = static_cast<u32>(value);
    } else if (bytes == 8) {
      at<u64>(i) = static_cast<u64>(value);
    } else if (bytes == 2) {
      at<u16>(i) = static_cast<u16>(value);
    } else {
      at<u8>(i) = static_cast<u8>(value);
    }
  }

 private:
  template <class Bits>
  TESSEL_FUNCTION Bits& at(i64 i) const {
    return static_cast<Bits*>(data)[i * stride];
  }

  template <class Bits>
  TESSEL_FUNCTION i64 widened(i64 i) const {
    const Bits bits = at<Bits>(i);
    return is_signed ? i64{static_cast<std::make_signed_t<Bits>>(bits)} : i64{bits};
  }
};

}  // namespace tessel::detail
