// Checks on the Views that a call is given, and their conversion for kernels.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <tessel/core/any_integers.hpp>
#include <tessel/core/error.hpp>
#include <tessel/core/strided.hpp>
#include <type_traits>

namespace tessel::detail {

template <class View, bool = Kokkos::is_view<View>::value>
struct ViewTraits {
  static constexpr int rank = -1;
  static constexpr bool writable = false;
  using Element = char;
  template <class Exec>
  static constexpr bool reachable = false;
};

template <class View>
struct ViewTraits<View, true> {
  static constexpr int rank = static_cast<int>(View::rank);
  static constexpr bool writable = !std::is_const_v<typename View::value_type>;
  using Element = typename View::non_const_value_type;
  template <class Exec>
  static constexpr bool reachable = Kokkos::SpaceAccessibility<Exec, typename View::memory_space>::accessible;
};

template <class View>
using ElementOf = typename ViewTraits<View>::Element;
template <class View, int Rank>
inline constexpr bool is_input = ViewTraits<View>::rank == Rank;
template <class View, int Rank>
inline constexpr bool is_output = is_input<View, Rank>&& ViewTraits<View>::writable;

/// Whether kernels on Exec can use the memory of all these Views. Other types pass, to fail a plainer check.
template <class Exec, class... Views>
inline constexpr bool can_reach = ((ViewTraits<Views>::rank < 0 || ViewTraits<Views>::template reachable<Exec>)&&...);

/// An object, so that a `length` in the namespace of a user's element type is never a candidate.
struct Length {
  template <class View>
  i64 operator()(const View& view, int dimension = 0) const {
    return static_cast<i64>(view.extent(dimension));
  }
};
inline constexpr Length length{};

/// A rank-1 View's elements, seen as T, which has their size.
template <class T, class View>
Strided<T> strided(const View& view) {
  static_assert(sizeof(T) == sizeof(ElementOf<View>));
  return {reinterpret_cast<T*>(view.data()), length(view) > 1 ? static_cast<i64>(view.stride(0)) : 1};
}

template <class View>
AnyIntegers any_integers(const View& view) {
  using Integer = ElementOf<View>;
  const Strided<const Integer> elements = strided<const Integer>(view);
  return {const_cast<Integer*>(elements.data), elements.stride, sizeof(Integer), std::is_signed_v<Integer>};
}

/// Throws unless Index, the element type of `indices`, can hold every index of `target`, which has n elements.
template <class Index>
void require_indexable(const char* function, const char* indices, const char* target, i64 n) {
  constexpr auto largest = static_cast<u64>(std::numeric_limits<Index>::max());
  if (n > 0 && static_cast<u64>(n - 1) > largest) {
    refuse(function, target, " has ", n, " elements but the type of ", indices, " holds indices up to ", largest);
  }
}

/// Evenly spaced runs of bytes that a View certainly owns: all of it, unless it has gaps in more than one direction.
struct Footprint {
  i64 address = 0;
  i64 run_bytes = 0;
  i64 spacing = 1;
  i64 runs = 0;

  /// Whether one of the runs meets [begin, begin + bytes).
  [[nodiscard]] bool meets(i64 begin, i64 bytes) const {
    const i64 first_past_begin = begin < address + run_bytes ? 0 : (begin - address - run_bytes) / spacing + 1;
    return first_past_begin < runs && address + first_past_begin * spacing < begin + bytes;
  }

  [[nodiscard]] bool overlaps(const Footprint& other) const {
    return runs > 0 && other.runs > 0 && (meets(other.address, other.run_bytes) || other.meets(address, run_bytes));
  }
};

template <class View>
Footprint footprint(const View& view) {
  constexpr auto size = static_cast<i64>(sizeof(ElementOf<View>));
  const auto address = static_cast<i64>(reinterpret_cast<std::intptr_t>(view.data()));
  if (view.size() == 0) {
    return {};
  }
  if constexpr (ViewTraits<View>::rank == 0) {
    return {address, size, 1, 1};
  } else {
    if (view.span_is_contiguous()) {
      return {address, size * static_cast<i64>(view.size()), 1, 1};
    }
    int inner = 0;
    int outer = 0;
    if constexpr (ViewTraits<View>::rank == 2) {
      (view.stride(0) <= view.stride(1) ? outer : inner) = 1;
    }
    const auto spacing = [&](int dimension) { return larger<i64>(1, size * static_cast<i64>(view.stride(dimension))); };
    if (spacing(inner) != size) {
      return {address, size, spacing(inner), length(view, inner)};
    }
    return {address, size * length(view, inner), spacing(outer), inner == outer ? 1 : length(view, outer)};
  }
}

/// Throws if two Views are seen to share memory. Interleaved Views, such as two columns of one matrix, do not.
/// The test is exact for rank-1 Views of which one is contiguous, or whose elements are equally far apart.
template <class A, class B>
void require_disjoint(const char* function, const char* a_name, const A& a_view, const char* b_name, const B& b_view) {
  if (footprint(a_view).overlaps(footprint(b_view))) {
    refuse(function, a_name, " and ", b_name, " overlap");
  }
}

}  // namespace tessel::detail
