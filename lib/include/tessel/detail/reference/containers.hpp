// Lets ScatterView and UniqueToken work on a space of fibers as they do on a GPU.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/reference/fibers.hpp>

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

}  // namespace Kokkos::Impl::Experimental

namespace tessel::detail::reference {

/// Tokens are locks, so that a check sees each holder come after the one before.
template <class Exec>
class Tokens {
 public:
  using execution_space = Exec;
  using size_type = int;

  explicit Tokens(const Exec& exec = {}) : Tokens(Exec::concurrency(), exec) {}
  explicit Tokens(int count, const Exec& /*exec*/ = {}) : locks_("Kokkos::UniqueToken::locks", count) {}

  TESSEL_FUNCTION int size() const { return static_cast<int>(locks_.extent(0)); }

  TESSEL_FUNCTION int acquire() const {
    int token = Exec::impl_hardware_thread_id() % size();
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
  Kokkos::View<int*, typename Exec::memory_space> locks_;
};

}  // namespace tessel::detail::reference

#define TESSEL_DEFINE_CONTAINERS(Exec)                                                            \
  template <>                                                                                     \
  struct Kokkos::Impl::Experimental::DefaultDuplication<Exec> {                                   \
    using type = Kokkos::Experimental::ScatterNonDuplicated;                                      \
  };                                                                                              \
  template <class Duplication>                                                                    \
  struct Kokkos::Impl::Experimental::DefaultContribution<Exec, Duplication> {                     \
    using type = Kokkos::Experimental::ScatterAtomic;                                             \
  };                                                                                              \
  template <>                                                                                     \
  class Kokkos::Experimental::UniqueToken<Exec, Kokkos::Experimental::UniqueTokenScope::Global>   \
      : public tessel::detail::reference::Tokens<Exec> {                                          \
    using Tokens::Tokens;                                                                         \
  };                                                                                              \
  template <>                                                                                     \
  class Kokkos::Experimental::UniqueToken<Exec, Kokkos::Experimental::UniqueTokenScope::Instance> \
      : public tessel::detail::reference::Tokens<Exec> {                                          \
    using Tokens::Tokens;                                                                         \
  }
// NOLINTEND(readability-identifier-naming)
