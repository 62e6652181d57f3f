// What an execution space that runs its teams as fibers must tell the launches here. There are two: Reference, and the
// simulated GPU of a checked program.
#pragma once

#include <cstdint>
#include <tessel/detail/backend/device.hpp>
#include <tessel/detail/reference/fibers.hpp>

namespace tessel::detail::reference {

struct Machine {
  /// Null unless it has the limits of a named GPU.
  const Device* named;
  int lanes;
  int auto_team_size;
  std::uint64_t seed;
  /// As in fibers::Shape.
  bool joins_in_pairs = false;

  /// Launches are made as in a program built for an H100, whose bounds ask the most of any other device.
  static constexpr Device built_for = [] {
    Device device = devices::h100;
    device.fp64_mma = false;
    return device;
  }();

  /// With so few SMs, a short input reaches the shapes that a GPU takes for a long one.
  [[nodiscard]] Device device() const {
    Device device = named != nullptr ? *named : built_for;
    device.sms = 2;
    device.lanes = lanes;
    return device;
  }
};

/// One parallel_for, parallel_reduce or parallel_scan, which may take several launches.
struct Dispatch {
  void (*run)(const void* closure);
  /// What Kokkos has copied for it: the functor, its policy and its reducer.
  fibers::Bytes closure;
  /// Where a reduction or scan leaves its total.
  fibers::Bytes result;
};

/// A space specialises this with
///
///   machine(exec)           its Machine
///   queue(exec, dispatch)   calls dispatch.run(dispatch.closure.data)
///   most_lanes()            what a team policy's vector_length_max gives
template <class Exec>
struct FiberSpace;

/// Has the space call closure.run().
template <class Exec, class Closure>
void dispatch(const Exec& exec, const Closure& closure, fibers::Bytes result = {}) {
  const auto run = [](const void* own) { static_cast<const Closure*>(own)->run(); };
  FiberSpace<Exec>::queue(exec, {run, {&closure, sizeof closure}, result});
}

}  // namespace tessel::detail::reference
