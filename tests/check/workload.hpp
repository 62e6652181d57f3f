// A workload of Tessel's own kernels, and its inputs.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <tessel/check.hpp>
#include <tessel/random.hpp>

namespace tessel::own {

struct Workload {
  const char* name;
  std::function<void(const Reference&, Outputs&)> body;
};

template <class Data>
using View = Kokkos::View<Data, Kokkos::LayoutLeft, Kokkos::HostSpace>;

template <class Data, class... Extents>
View<Data> unwritten(const std::string& label, Extents... extents) {
  return View<Data>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), extents...);
}

/// Whole numbers below `limit`.
template <class Data, class... Extents>
View<Data> drawn(std::uint64_t limit, Extents... extents) {
  auto view = unwritten<Data>("input", extents...);
  for (std::size_t i = 0; i < view.size(); ++i) {
    view.data()[i] = static_cast<typename View<Data>::value_type>(Random(1, i).below(limit));
  }
  return view;
}

}  // namespace tessel::own
