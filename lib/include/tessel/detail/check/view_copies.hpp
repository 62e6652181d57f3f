// Copies Views of any layout and memory space into and out of the body of a check.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstring>
#include <string>
#include <tessel/detail/check/driver.hpp>
#include <tessel/detail/core/error.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace tessel::detail::check {

template <class View>
ArrayShape shape_of(const View& view) {
  ArrayShape shape{sizeof(typename View::value_type), {}, {}};
  if constexpr (static_cast<int>(View::rank) > 0) {
    for (int dimension = 0; dimension < static_cast<int>(View::rank); ++dimension) {
      shape.extents.push_back(view.extent(dimension));
      shape.strides.push_back(view.stride(dimension));
    }
  }
  return shape;
}

/// Waits for all queued work. It copies bytes, so that Kokkos instantiates one copy for all types and ranks.
template <class ToSpace, class FromSpace>
void copy_bytes(void* to, const void* from, std::size_t bytes) {
  Kokkos::fence();
  if (bytes == 0) {
    return;
  }
  if constexpr (Kokkos::SpaceAccessibility<Kokkos::HostSpace, ToSpace>::accessible &&
                Kokkos::SpaceAccessibility<Kokkos::HostSpace, FromSpace>::accessible) {
    std::memcpy(to, from, bytes);
  } else {
    Kokkos::deep_copy(Kokkos::View<char*, ToSpace>(static_cast<char*>(to), bytes),
                      Kokkos::View<const char*, FromSpace>(static_cast<const char*>(from), bytes));
  }
}

/// The View's elements on the host, laid out as `shape` says.
template <class View>
std::vector<char> elements_of(const View& view, const ArrayShape& shape) {
  const ArrayShape own = shape_of(view);
  std::vector<char> span(own.span_bytes());
  copy_bytes<Kokkos::HostSpace, typename View::memory_space>(span.data(), view.data(), span.size());
  std::vector<char> elements(shape.span_bytes());
  rearrange(span.data(), own, elements.data(), shape);
  return elements;
}

template <class T>
struct ScalarOf {
  using Type = T;
};
template <class T>
struct ScalarOf<Kokkos::complex<T>> {
  using Type = T;
};

template <class T>
inline constexpr bool copies_as_bytes = std::is_trivially_copyable_v<typename ScalarOf<T>::Type>;

struct OutputsAccess {
  template <class Outputs>
  static std::vector<Output> take(Outputs& outputs) {
    return std::move(outputs.outputs_);
  }
};

template <class Exec, class View>
auto mirror_view(const Exec& exec, const View& view) {
  static_assert(Kokkos::is_execution_space<Exec>::value && Kokkos::is_view<View>::value,
                "tessel::mirror takes an execution space instance and a View");
  static_assert(copies_as_bytes<typename View::non_const_value_type>,
                "tessel::mirror: the View's elements must be trivially copyable");
  using Given = typename View::array_layout;
  using Layout = std::conditional_t<std::is_same_v<Given, Kokkos::LayoutStride>, typename Exec::array_layout, Given>;
  using Copy = Kokkos::View<typename View::non_const_data_type, Layout, typename Exec::device_type>;

  Layout layout;
  for (int dimension = 0; dimension < static_cast<int>(View::rank); ++dimension) {
    layout.dimension[dimension] = view.extent(dimension);
  }
  const std::string label = view.label().empty() ? "mirror" : view.label();
  Copy copy(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), layout);
  const auto shape = shape_of(copy);
  const std::vector<char> elements = elements_of(view, shape);
  copy_bytes<typename Exec::memory_space, Kokkos::HostSpace>(copy.data(), elements.data(), elements.size());
  note_shape(copy.data(), shape);
  note_exact_size(copy.data(), elements.size());
  return copy;
}

template <class Element>
Output empty_output(const std::string& name, double tolerance) {
  using Part = typename ScalarOf<Element>::Type;
  static_assert(copies_as_bytes<Element> && !std::is_pointer_v<Element>,
                "tessel::Outputs::add takes a trivially copyable value, or a View of them");
  constexpr Scalar integer = std::is_signed_v<Part> ? Scalar::signed_integer : Scalar::unsigned_integer;
  constexpr Scalar not_real = std::is_integral_v<Part> && sizeof(Part) <= 8 ? integer : Scalar::other;
  constexpr Scalar scalar = std::is_floating_point_v<Part> ? Scalar::real : not_real;
  if (!(tolerance >= 0) || (tolerance > 0 && scalar == Scalar::other)) {
    throw_invalid("Outputs::add", "\"", name, "\" has the tolerance ", tolerance,
                  ", which must not be negative, and needs elements that are numbers");
  }
  return {name, {}, {}, scalar, sizeof(Part), tolerance, {}};
}

template <class Result>
Output output_of(const std::string& name, const Result& result, double tolerance) {
  if constexpr (Kokkos::is_view<Result>::value) {
    const auto shape = shape_of(result);
    Output output = empty_output<typename Result::non_const_value_type>(name, tolerance);
    output.shape = shape.packed();
    output.bytes = elements_of(result, output.shape);
    output.writer = note_shape(result.data(), shape);
    return output;
  } else {
    Output output = empty_output<Result>(name, tolerance);
    const auto* const bytes = reinterpret_cast<const char*>(&result);
    output.shape.element_bytes = sizeof result;
    output.bytes.assign(bytes, bytes + sizeof result);
    return output;
  }
}

}  // namespace tessel::detail::check
