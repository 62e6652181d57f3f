// Makes Reference a backend of Kokkos and of Tessel.
#pragma once

#include <cstddef>
#include <cstring>
#include <tessel/check/reference.hpp>
#include <tessel/detail/reference/backend.hpp>

template <>
struct tessel::detail::reference::FiberSpace<tessel::Reference> {
  static Machine machine(const Reference& exec) {
    return {exec.named_, exec.options_.lanes, exec.options_.auto_team_size, exec.options_.seed};
  }
  static void queue(const Reference& /*exec*/, const Dispatch& dispatch) {
    dispatch.run(dispatch.closure.data);
    fibers::note_result(dispatch.result);
  }
  static int most_lanes() { return 64; }
};

TESSEL_DEFINE_FIBER_BACKEND(tessel::Reference);

template <>
struct Kokkos::Impl::MemorySpaceAccess<Kokkos::HostSpace, tessel::Reference::scratch_memory_space> {
  enum : bool { assignable = false, accessible = true, deepcopy = false };
};

// Kokkos compiles its own host copy for its own spaces only.
template <>
struct Kokkos::Impl::DeepCopy<Kokkos::HostSpace, Kokkos::HostSpace, tessel::Reference> {
  DeepCopy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
  DeepCopy(const tessel::Reference& /*exec*/, void* to, const void* from, std::size_t bytes)
      : DeepCopy(to, from, bytes) {}
};
