// The operation of a scan or a reduction that is given none.
#pragma once

#include <tessel/detail/backend/scalars.hpp>
#include <tessel/detail/core/wide.hpp>

namespace tessel::detail {

/// Integers wrap. Real and complex numbers are rounded as written, whatever the flags.
struct Plus {
  template <class T>
  TESSEL_FUNCTION T operator()(const T& a, const T& b) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<BitsOf<T>>(a) + static_cast<BitsOf<T>>(b));
    } else if constexpr (std::is_same_v<T, Wide>) {
      return a + b;
    } else {
      return plus(a, b);
    }
  }
};

/// A user's operation, whose result is made a T. If it is for the host alone, it runs only there.
template <class T, class Op>
struct UsersOp {
  Op op;

  TESSEL_MAY_CALL_HOST
  TESSEL_FUNCTION T operator()(const T& a, const T& b) const { return static_cast<T>(op(a, b)); }
};

/// The most bytes of a value that a scan or a reduction takes.
inline constexpr std::size_t max_operand_bytes = 64;

}  // namespace tessel::detail
