// Makes the simulated GPU a backend of Kokkos and of Tessel: its launches, copies and instances.
#pragma once

#include <cstddef>
#include <tessel/detail/check/simulated_gpu/space.hpp>
#include <tessel/detail/reference/backend.hpp>
#include <vector>

template <>
struct tessel::detail::reference::FiberSpace<tessel::detail::check::SimulatedGpu> {
  static Machine machine(const check::SimulatedGpu& /*exec*/) { return check::program::machine(); }
  static void queue(const check::SimulatedGpu& exec, const Dispatch& dispatch) {
    check::program::queue(exec.instance(), dispatch);
  }
  static int most_lanes() { return check::program::machine().lanes; }
};

TESSEL_DEFINE_FIBER_BACKEND(tessel::detail::check::SimulatedGpu);

namespace tessel::detail::check {

struct SimulatedCopy {
  SimulatedCopy(void* to, const void* from, std::size_t bytes) {
    program::fence(default_instance);
    program::copy(no_instance, to, from, bytes);
  }

  SimulatedCopy(const SimulatedGpu& exec, void* to, const void* from, std::size_t bytes) {
    program::copy(exec.instance(), to, from, bytes);
  }

  template <class HostExec>
  SimulatedCopy(const HostExec& exec, void* to, const void* from, std::size_t bytes) {
    exec.fence();
    program::copy(no_instance, to, from, bytes);
  }
};

template <class Instances>
Instances renewed(Instances instances) {
  for (SimulatedGpu& exec : instances) {
    exec = SimulatedGpu::another();
  }
  return instances;
}

}  // namespace tessel::detail::check

namespace Kokkos::Impl {

template <tessel::detail::check::Memory To, tessel::detail::check::Memory From, class Exec>
struct DeepCopy<tessel::detail::check::SimulatedSpace<To>, tessel::detail::check::SimulatedSpace<From>, Exec>
    : tessel::detail::check::SimulatedCopy {
  using SimulatedCopy::SimulatedCopy;
};

template <tessel::detail::check::Memory To, class Exec>
struct DeepCopy<tessel::detail::check::SimulatedSpace<To>, HostSpace, Exec> : tessel::detail::check::SimulatedCopy {
  using SimulatedCopy::SimulatedCopy;
};

template <tessel::detail::check::Memory From, class Exec>
struct DeepCopy<HostSpace, tessel::detail::check::SimulatedSpace<From>, Exec> : tessel::detail::check::SimulatedCopy {
  using SimulatedCopy::SimulatedCopy;
};

#if KOKKOS_VERSION >= 40600
template <>
struct ZeroMemset<tessel::detail::check::SimulatedGpu> {
  ZeroMemset(const tessel::detail::check::SimulatedGpu& exec, void* to, std::size_t bytes) {
    tessel::detail::check::program::clear(exec.instance(), to, bytes);
  }
};
#endif

}  // namespace Kokkos::Impl

// As on any GPU, a simd value has one lane. This is declared ahead, since Kokkos_SIMD.hpp may never be read.
namespace Kokkos::Experimental::simd_abi {

class scalar;

namespace Impl {

template <class Exec>
struct ForSpace;

template <>
struct ForSpace<DefaultExecutionSpace> {
  template <class T>
  using type = scalar;
#if KOKKOS_VERSION >= 50000
  template <class T, auto Lanes>
#else
  template <int Lanes>
#endif
  using simd_abi = scalar;
};

}  // namespace Impl
}  // namespace Kokkos::Experimental::simd_abi

#if KOKKOS_VERSION >= 40700

namespace Kokkos::Experimental::Impl {

template <class Weight>
std::vector<DefaultExecutionSpace> impl_partition_space(const DefaultExecutionSpace& /*exec*/,
                                                        const std::vector<Weight>& weights) {
  return tessel::detail::check::renewed(std::vector<DefaultExecutionSpace>(weights.size()));
}

}  // namespace Kokkos::Experimental::Impl

#else

namespace Kokkos::Experimental {

template <class Weight>
std::vector<DefaultExecutionSpace> partition_space(const DefaultExecutionSpace& /*exec*/,
                                                   const std::vector<Weight>& weights) {
  return tessel::detail::check::renewed(std::vector<DefaultExecutionSpace>(weights.size()));
}

template <class... Weights>
std::vector<DefaultExecutionSpace> partition_space(const DefaultExecutionSpace& /*exec*/, Weights... /*weights*/) {
  return tessel::detail::check::renewed(std::vector<DefaultExecutionSpace>(sizeof...(Weights)));
}

}  // namespace Kokkos::Experimental

#endif
