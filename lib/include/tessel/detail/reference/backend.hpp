// Specialises the templates of Kokkos and of Tessel for a space that has its FiberSpace.
#pragma once

#include <tessel/detail/reference/containers.hpp>
#include <tessel/detail/reference/lanes.hpp>
#include <tessel/detail/reference/nested.hpp>
#include <tessel/detail/reference/nested_mdrange.hpp>
#include <tessel/detail/reference/parallel_for.hpp>
#include <tessel/detail/reference/parallel_reduce.hpp>
#include <tessel/detail/reference/parallel_scan.hpp>

/// It is used in the global namespace.
#define TESSEL_DEFINE_FIBER_BACKEND(Exec)                      \
  template <>                                                  \
  struct Kokkos::Tools::Experimental::DeviceTypeTraits<Exec> { \
    static constexpr DeviceType id = DeviceType::Unknown;      \
    static int device_id(const Exec& /*exec*/) { return 0; }   \
  };                                                           \
  TESSEL_DEFINE_TEAM_POLICY(Exec);                             \
  TESSEL_DEFINE_PARALLEL_FOR(Exec);                            \
  TESSEL_DEFINE_PARALLEL_REDUCE(Exec);                         \
  TESSEL_DEFINE_PARALLEL_SCAN(Exec);                           \
  TESSEL_DEFINE_CONTAINERS(Exec);                              \
  TESSEL_DEFINE_GPU_TRAITS(Exec)
