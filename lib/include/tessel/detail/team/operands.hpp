// Which types a scan or a reduction takes, and the operation that it then runs.
#pragma once

#include <tessel/detail/core/views.hpp>
#include <tessel/detail/team/plus.hpp>

namespace tessel::detail {

/// Whether terms of In can be added as Out with no silent loss. Integers are checked as they are added.
template <class In, class Out>
inline constexpr bool adds_as = (std::is_integral_v<In> && sizeof(In) <= 8 && is_integer<Out>) ||
                                (is_scalar<In> && is_scalar<Out> && is_real<In> == is_real<Out> &&
                                 sizeof(In) <= sizeof(Out));

/// The same for a user's operation.
template <class In, class Out, class Op>
inline constexpr bool joins_as = std::is_convertible_v<In, Out>&& moves_as_bytes<In>&& moves_as_bytes<Out> &&
                                 sizeof(In) <= max_operand_bytes && sizeof(Out) <= max_operand_bytes &&
                                 alignof(Out) <= 16 && std::is_invocable_r_v<Out, const Op&, const Out&, const Out&>;

template <class In, class Out, class Op>
inline constexpr bool takes_operands = std::is_same_v<Op, Plus> ? adds_as<In, Out> : joins_as<In, Out, Op>;

/// A function becomes a pointer to it.
template <class T, class Op>
auto operation_on(const Op& op) {
  if constexpr (std::is_same_v<Op, Plus>) {
    return op;
  } else {
    return UsersOp<T, std::decay_t<const Op>>{op};
  }
}

}  // namespace tessel::detail
