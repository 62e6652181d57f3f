// A sequence of numbers whose type is known only at run time. They are read in batches, so the type is tested seldom.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

enum class NumberClass { none, signed_integer, unsigned_integer, real };

template <class T>
constexpr NumberClass number_class() {
  if (is_integer<T>) {
    return std::is_signed_v<T> ? NumberClass::signed_integer : NumberClass::unsigned_integer;
  }
  return is_real<T> ? NumberClass::real : NumberClass::none;
}

/// The positions first, first + step, ..., with `last` in the place of any that pass it.
struct RowBatch {
  i64 first;
  i64 step;
  i64 last;

  TESSEL_FUNCTION i64 operator[](int i) const { return min(first + i * step, last); }
  TESSEL_FUNCTION bool has(int i) const { return first + i * step <= last; }
};

struct AnyNumbers {
  const char* data = nullptr;
  i64 stride_bytes = 0;
  int bytes = 8;
  NumberClass kind = NumberClass::none;

  TESSEL_FUNCTION AnyNumbers shifted(i64 by_bytes) const { return {data + by_bytes, stride_bytes, bytes, kind}; }

  /// Gives each as 64 bits of its class: an integer extended, or the bits of a double.
  template <int N>
  TESSEL_FUNCTION void read(const RowBatch& batch, u64 (&words)[N]) const {
    if (kind == NumberClass::real) {
      bytes == 8 ? read_as<double>(batch, words) : read_as<float>(batch, words);
    } else if (bytes == 8) {
      read_as<u64>(batch, words);
    } else if (bytes == 4) {
      read_as<u32>(batch, words);
    } else if (bytes == 2) {
      read_as<u16>(batch, words);
    } else {
      read_as<u8>(batch, words);
    }
    if (kind == NumberClass::signed_integer) {
      const u64 sign = u64{1} << (8 * bytes - 1);
      TESSEL_UNROLL
      for (u64& word : words) {
        word = (word ^ sign) - sign;
      }
    }
  }

  template <int N>
  TESSEL_FUNCTION void read(const RowBatch& batch, double (&reals)[N]) const {
    u64 words[N];
    read(batch, words);
    TESSEL_UNROLL
    for (int i = 0; i < N; ++i) {
      reals[i] = bit_cast<double>(words[i]);
    }
    if (kind != NumberClass::real) {
      TESSEL_UNROLL
      for (int i = 0; i < N; ++i) {
        reals[i] = kind == NumberClass::signed_integer ? static_cast<double>(static_cast<i64>(words[i]))
                                                       : static_cast<double>(words[i]);
      }
    }
  }

  /// The bits of numbers of 4 or 8 bytes as they are, from first + min(i * step, reach). The stride must have 32 bits.
  template <int N>
  TESSEL_FUNCTION void read_near(i64 first, int step, int reach, u64 (&words)[N]) const {
    const char* const start = data + first * stride_bytes;
    const auto read_all = [&](auto word) {
      TESSEL_UNROLL
      for (int i = 0; i < N; ++i) {
        const u64 offset = u64{static_cast<u32>(min(i * step, reach))} * static_cast<u32>(stride_bytes);
        words[i] = *reinterpret_cast<const decltype(word)*>(start + offset);
      }
    };
    bytes == 8 ? read_all(u64{}) : read_all(u32{});
  }

 private:
  template <class T, int N>
  TESSEL_FUNCTION void read_as(const RowBatch& batch, u64 (&words)[N]) const {
    TESSEL_UNROLL
    for (int i = 0; i < N; ++i) {
      const T value = *reinterpret_cast<const T*>(data + batch[i] * stride_bytes);
      if constexpr (is_real<T>) {
        words[i] = bit_cast<u64>(double{value});
      } else {
        words[i] = value;
      }
    }
  }
};

inline bool are_u64(const AnyNumbers& numbers) {
  return numbers.kind == NumberClass::unsigned_integer && numbers.bytes == 8;
}

}  // namespace tessel::detail
