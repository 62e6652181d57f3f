// Steps of for_each.hpp that several families take.
#pragma once

#include <tessel/detail/core/any_integers.hpp>
#include <tessel/detail/core/strided.hpp>

namespace tessel::detail {

template <class T>
struct Zero {
  Strided<T> elements;

  TESSEL_FUNCTION void operator()(i64 i) const { elements[i] = T{}; }
};

template <class T>
struct CopyElements {
  Strided<const T> from;
  Strided<T> to;

  TESSEL_FUNCTION T read(i64 i) const { return from[i]; }
  TESSEL_FUNCTION void write(i64 i, const T& element) const { to[i] = element; }
};

/// Sets integers[i] to i.
struct Iota {
  AnyIntegers integers;

  TESSEL_FUNCTION void operator()(i64 i) const { integers.set(i, i); }
};

}  // namespace tessel::detail
