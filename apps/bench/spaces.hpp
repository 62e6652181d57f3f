// The spaces that are timed, and random input on them.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <tessel/context.hpp>
#include <tessel/random.hpp>

#include "bench/row.hpp"
#include "common/transfer.hpp"

namespace tessel::bench {

template <class Exec>
inline constexpr bool is_gpu = !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

/// Calls visit(instance) for the GPU, if there is one, and for the default host space.
template <class Visit>
void for_each_timed_space(const Visit& visit) {
  if constexpr (is_gpu<Kokkos::DefaultExecutionSpace>) {
    visit(Kokkos::DefaultExecutionSpace());
  }
  visit(Kokkos::DefaultHostExecutionSpace());
}

template <class Exec>
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;

KOKKOS_INLINE_FUNCTION std::uint64_t random_word(std::uint64_t seed, std::uint64_t i) { return Random(seed, i).bits(); }

/// Fills a View with uniform reals in [0, 1), or with one such value throughout.
template <class Exec, class Real>
struct FillUniform {
  app::Vector<Real, Exec> values;
  std::uint64_t seed;
  bool constant;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    values(i) = Random(seed, constant ? 0 : i).uniform<Real>();
  }
  void run() const { Kokkos::parallel_for("fill", Range<Exec>(0, values.size()), *this); }
};

/// Whether holds(i) for each i in [0, n), which is tried on the device.
template <class Exec, class Test>
bool holds_for_all(std::size_t n, const Test& holds) {
  std::int64_t failures = 0;
  Kokkos::parallel_reduce(
      "verify", Range<Exec>(0, n), KOKKOS_LAMBDA(std::int64_t i, std::int64_t & sum) { sum += holds(i) ? 0 : 1; },
      failures);
  return failures == 0;
}

/// Makes a Contest of an object with prepare(seed), verify() and contenders(), and keeps the object alive.
template <class Work, class... Arguments>
Contest contest_of(const Arguments&... arguments) {
  const auto work = std::make_shared<Work>(arguments...);
  return {[work](std::uint64_t seed) { work->prepare(seed); }, [work] { return work->verify(); }, work->contenders()};
}

/// Adds rows to one family, on one space.
template <class Exec>
struct FamilyRows {
  Plan& plan;
  const char* family;

  /// The row's contest is a Work made from the arguments.
  template <class Work, class... Arguments>
  Row& add(const std::string& work, std::size_t size, const Arguments&... arguments) const {
    return plan.rows.emplace_back(
        Row{family, false, Exec::name(), work, size, [=] { return contest_of<Work>(arguments...); }});
  }
};

}  // namespace tessel::bench
