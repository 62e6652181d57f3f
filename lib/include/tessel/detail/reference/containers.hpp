// Lets ScatterView and UniqueToken work on Reference as they do on a GPU.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/reference/traits.hpp>

// Declared here, so that this header need not include ScatterView's.
namespace Kokkos::Experimental {
struct ScatterNonDuplicated;
struct ScatterAtomic;
}  // namespace Kokkos::Experimental

// NOLINTBEGIN(readability-identifier-naming): Kokkos's names
namespace Kokkos::Impl::Experimental {

template <class Exec>
struct DefaultDuplication;
template <class Exec, class Duplication>
struct DefaultContribution;

template <>
struct DefaultDuplication<tessel::Reference> {
  using type = Kokkos::Experimental::ScatterNonDuplicated;
};

template <class Duplication>
struct DefaultContribution<tessel::Reference, Duplication> {
  using type = Kokkos::Experimental::ScatterAtomic;
};

}  // namespace Kokkos::Impl::Experimental

namespace tessel::detail::reference {

/// Tokens are locks, so that a check sees each holder come after the one before.
class ReferenceTokens {
 public:
  using execution_space = Reference;
  using size_type = int;

  explicit ReferenceTokens(const Reference& /*exec*/ = {}) : ReferenceTokens(Reference::concurrency()) {}
  explicit ReferenceTokens(int count, const Reference& /*exec*/ = {}) : locks_("Kokkos::UniqueToken::locks", count) {}

  TESSEL_FUNCTION int size() const { return static_cast<int>(locks_.extent(0)); }

  TESSEL_FUNCTION int acquire() const {
    int token = Reference::impl_hardware_thread_id() % size();
    while (Kokkos::atomic_compare_exchange(&locks_(token), 0, 1) != 0) {
      token = (token + 1) % size();
    }
    Kokkos::memory_fence();
    return token;
  }

  TESSEL_FUNCTION void release(int token) const {
    Kokkos::memory_fence();
    Kokkos::atomic_compare_exchange(&locks_(token), 1, 0);
  }

 private:
  Kokkos::View<int*, Kokkos::HostSpace> locks_;
};

}  // namespace tessel::detail::reference

namespace Kokkos::Experimental {

template <>
class UniqueToken<tessel::Reference, UniqueTokenScope::Global> : public tessel::detail::reference::ReferenceTokens {
  using ReferenceTokens::ReferenceTokens;
};

template <>
class UniqueToken<tessel::Reference, UniqueTokenScope::Instance> : public tessel::detail::reference::ReferenceTokens {
  using ReferenceTokens::ReferenceTokens;
};

}  // namespace Kokkos::Experimental
// NOLINTEND(readability-identifier-naming)
