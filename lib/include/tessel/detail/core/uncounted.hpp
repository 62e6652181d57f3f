// Each CPU thread copies a user's functor. If those copies counted as owners of its Views, all threads would update the
// same counters, which takes longer than a small loop.
#pragma once

#include <Kokkos_Core.hpp>

namespace tessel::detail {

/// A copy whose Views, and any copies of those, do not own their memory. Kokkos's own launches make theirs so.
template <class Functor>
auto uncounted_copy(const Functor& functor) {
  using Record = Kokkos::Impl::SharedAllocationRecord<void, void>;
  struct Restore {
    bool counted = Record::tracking_enabled() != 0;
    ~Restore() { counted ? Record::tracking_enable() : void(); }
  };
  const Restore restore;
  Record::tracking_disable();
  return functor;
}

}  // namespace tessel::detail
