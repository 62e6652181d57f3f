// Templates that are compiled both with and without instrumentation. The linker keeps one copy of each.
#pragma once

#include <tessel/check.hpp>

namespace tessel::mixed {

using Ints = Kokkos::View<int*, Kokkos::HostSpace>;

template <class Exec>
struct RacyFill {
  Ints x;
  void operator()(int i) const { x(i / 2) = i; }
};

template <class Exec>
__attribute__((noinline)) void racy_fill(const Exec& exec, const Ints& x) {
  Kokkos::parallel_for("racy_fill", Kokkos::RangePolicy<Exec>(exec, 0, 10), RacyFill<Exec>{x});
}

template <class T>
__attribute__((noinline)) void store(T* to, T value) {
  *to = value;
}

/// What library.cpp defines, so that it has its own copies of the templates.
void use_templates(const Ints& x);

}  // namespace tessel::mixed
