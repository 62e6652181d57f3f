// Checks on the Views that a call is given, and their conversion for kernels.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <tessel/detail/core/any_integers.hpp>
#include <tessel/detail/core/error.hpp>
#include <tessel/detail/core/footprint.hpp>
#include <tessel/detail/core/row_array.hpp>
#include <tessel/detail/core/strided.hpp>
#include <type_traits>

namespace tessel {

template <class T>
struct copy_as_bytes;

}  // namespace tessel

namespace tessel::detail {

template <class T>
inline constexpr bool is_scalar = is_real<T>;
template <class Real>
inline constexpr bool is_scalar<Kokkos::complex<Real>> = is_real<Real>;

/// Whether T says, by tessel::copy_as_bytes, that it may be moved as bytes.
template <class T>
inline constexpr bool moves_as_bytes = std::is_trivially_copyable_v<T> || copy_as_bytes<T>::value;

template <class T, class = void>
inline constexpr bool is_dual_view = false;
template <class T>
inline constexpr bool is_dual_view<T, std::void_t<typename T::t_dev, typename T::t_host>> = true;
template <class T, class = void>
inline constexpr bool is_offset_view = false;
template <class T>
inline constexpr bool is_offset_view<T, std::void_t<typename T::begins_type>> = true;
template <class T, class = void>
inline constexpr bool is_dyn_rank_view = false;
template <class T>
inline constexpr bool is_dyn_rank_view<T, std::void_t<typename T::drvtraits>> = true;

template <class View, bool = Kokkos::is_view<View>::value>
struct ViewTraits {
  static_assert(!is_dual_view<View>, "tessel takes Views: of a DualView, pass view_device() or view_host()");
  static_assert(!is_offset_view<View>, "tessel takes Views, whose indices start at 0: of an OffsetView, pass view()");
  static_assert(!is_dyn_rank_view<View>,
                "tessel takes Views: assign a DynRankView to a Kokkos::View of its rank, and pass that");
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

template <class View>
inline constexpr bool holds_integers = is_input<View, 1>&& is_integer<ElementOf<View>>;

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

template <class View>
RowArray row_array(const View& view) {
  using Element = ElementOf<View>;
  RowArray array{reinterpret_cast<char*>(const_cast<Element*>(view.data())), sizeof(Element), ViewTraits<View>::rank};
  if constexpr (ViewTraits<View>::rank > 0) {
    for (int d = 0; d < array.rank; ++d) {
      array.extents[d] = length(view, d);
      array.strides[d] = static_cast<i64>(view.stride(d) * sizeof(Element));
    }
  }
  return array;
}

/// Throws unless Count, the element type of `counts`, can hold n, the length of `target`.
template <class Count>
void require_countable(const char* function, const char* counts, const char* target, i64 n) {
  constexpr auto largest = static_cast<u64>(std::numeric_limits<Count>::max());
  if (static_cast<u64>(n) > largest) {
    throw_invalid(function, target, " has ", n, " elements but the type of ", counts, " counts up to ", largest);
  }
}

/// Throws unless Index, the element type of `indices`, can hold every index of `target`, which has n elements.
template <class Index>
void require_indexable(const char* function, const char* indices, const char* target, i64 n) {
  constexpr auto largest = static_cast<u64>(std::numeric_limits<Index>::max());
  if (n > 0 && static_cast<u64>(n - 1) > largest) {
    throw_invalid(function, target, " has ", n, " elements but the type of ", indices, " holds indices up to ",
                  largest);
  }
}

/// Throws if a rank-0 View has no element.
template <class View>
void require_allocated(const char* function, const char* name, const View& view) {
  if (view.data() == nullptr) {
    throw_invalid(function, name, " is not allocated");
  }
}

/// What is no View has no bytes.
template <class View>
void trace_footprint([[maybe_unused]] const View& view, [[maybe_unused]] Footprint& memory) {
  if constexpr (ViewTraits<View>::rank >= 0) {
    memory.start(view.data(), sizeof(ElementOf<View>));
  }
  if constexpr (ViewTraits<View>::rank > 0) {
    for (int d = 0; d < ViewTraits<View>::rank; ++d) {
      memory.repeat(length(view, d), static_cast<i64>(view.stride(d) * sizeof(ElementOf<View>)));
    }
  }
}

template <class View>
Footprint footprint(const View& view) {
  Footprint memory;
  trace_footprint(view, memory);
  return memory;
}

/// Throws if two Views share memory. Views that only interleave, such as two columns of one matrix, do not.
template <class A, class B>
void require_disjoint(const char* function, const char* a_name, const A& a_view, const char* b_name, const B& b_view) {
  if (footprint(a_view).overlaps(footprint(b_view))) {
    throw_invalid(function, a_name, " and ", b_name, " overlap");
  }
}

}  // namespace tessel::detail
