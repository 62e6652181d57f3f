// Moves data between std::vector and Views, for the programs and the tests. Each call waits for all queued work.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <vector>

namespace tessel::app {

template <class T, class Exec>
using Vector = Kokkos::View<T*, typename Exec::memory_space>;
template <class T, class Exec, class Layout = Kokkos::LayoutLeft>
using Grid = Kokkos::View<T**, Layout, typename Exec::memory_space>;

template <class Exec, class T>
Vector<T, Exec> uninitialized(std::size_t size) {
  return Vector<T, Exec>(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("data")), size);
}

/// Copies bytes, so that Kokkos instantiates one copy kernel for all element types.
template <class ToSpace, class FromSpace, class T>
void copy_memory(T* to, const T* from, std::size_t size) {
  Kokkos::fence();
  if (size > 0) {
    Kokkos::deep_copy(Kokkos::View<char*, ToSpace>(reinterpret_cast<char*>(to), size * sizeof(T)),
                      Kokkos::View<const char*, FromSpace>(reinterpret_cast<const char*>(from), size * sizeof(T)));
  }
}

/// Fills a contiguous View of any rank, in memory order.
template <class View, class T>
void overwrite(const View& view, const std::vector<T>& values) {
  copy_memory<typename View::memory_space, Kokkos::HostSpace>(view.data(), values.data(), values.size());
}

template <class Exec, class T>
Vector<T, Exec> upload(const std::vector<T>& values) {
  auto view = uninitialized<Exec, T>(values.size());
  overwrite(view, values);
  return view;
}

/// The elements of a contiguous View of any rank, in memory order.
template <class View>
std::vector<typename View::non_const_value_type> download(const View& view) {
  std::vector<typename View::non_const_value_type> values(view.size());
  copy_memory<Kokkos::HostSpace, typename View::memory_space>(values.data(), view.data(), values.size());
  return values;
}

/// A matrix over the memory of a Vector, which must outlive it.
template <class Layout = Kokkos::LayoutLeft, class T, class Space>
Kokkos::View<T**, Layout, Space> as_grid(const Kokkos::View<T*, Space>& storage, std::size_t rows, std::size_t cols) {
  return Kokkos::View<T**, Layout, Space>(storage.data(), rows, cols);
}

/// The first element of a Vector, which must outlive it.
template <class T, class Space>
Kokkos::View<T, Space> as_scalar(const Kokkos::View<T*, Space>& storage) {
  return Kokkos::View<T, Space>(storage.data());
}

}  // namespace tessel::app
