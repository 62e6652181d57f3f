// An execution space instance with a workspace, for calls that neither allocate nor wait.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <tessel/copy_as_bytes.hpp>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/core/host_scratch.hpp>
#include <tessel/detail/core/shared.hpp>
#include <tessel/detail/core/workspace.hpp>
#include <tessel/version.hpp>

namespace tessel {

/// An execution space instance together with the workspace that calls on it reuse.
///
/// Every call takes either an instance or a Context first. With an instance, a call that needs workspace allocates it,
/// waits for its kernels and frees it. With a Context that is large enough, a call allocates nothing and does not wait.
///
/// Copies share the workspace, as a View's share its data, and a kernel may capture one. Host threads that use copies
/// of one Context take turns. The last copy must be destroyed before Kokkos::finalize. If it ends with bad data that no
/// wait has reported, it prints the message, and aborts unless an exception is in flight.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Context {
  static_assert(Kokkos::is_execution_space<ExecutionSpace>::value, "tessel::Context takes a Kokkos execution space");

 public:
  using execution_space = ExecutionSpace;

  explicit Context(const ExecutionSpace& exec = ExecutionSpace()) : state_(detail::Shared<State>::make(exec)) {
    workspace().prepare_for_many_calls();
  }

  /// The instance on which all work is queued.
  [[nodiscard]] const ExecutionSpace& space() const { return (*state_).exec(); }

  /// The size of the workspace held now.
  [[nodiscard]] std::size_t bytes() const { return workspace().bytes(); }

  /// Makes the workspace at least this large. Growing it waits for queued work.
  void reserve(std::size_t bytes) const { workspace().reserve(bytes); }

  /// Frees the workspace, and the calling thread's scratch for host spaces. It waits, and throws, as wait() does. The
  /// Context stays usable.
  void release() const {
    workspace().release();
    detail::HostScratch::release();
    wait();
  }

  /// Waits for queued work. Throws std::runtime_error for the first bad data that a kernel met since the last wait.
  void wait() const { workspace().wait(); }

 private:
  friend struct detail::ContextAccess;
  using State = detail::WorkspaceState<ExecutionSpace>;

  [[nodiscard]] detail::Workspace<ExecutionSpace> workspace() const {
    return detail::Workspace<ExecutionSpace>(*state_);
  }

  detail::Shared<State> state_;
};

}  // namespace tessel
