#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <tessel/core/workspace.hpp>
#include <type_traits>

namespace tessel {

namespace detail {
struct ContextAccess;
}

/// An execution space instance together with the workspace that calls on it reuse.
///
/// Every call takes either an instance or a Context first. With an instance, a call that needs workspace allocates it,
/// waits for its kernels and frees it. With a Context that is large enough, a call allocates nothing and does not wait.
///
/// A Context serves one host thread at a time, and must be destroyed before Kokkos::finalize.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Context {
  static_assert(Kokkos::is_execution_space<ExecutionSpace>::value, "tessel::Context takes a Kokkos execution space");

 public:
  using execution_space = ExecutionSpace;

  explicit Context(const ExecutionSpace& exec = ExecutionSpace()) : workspace_(exec) { workspace_.fault_word(); }

  /// The instance on which all work is queued.
  [[nodiscard]] const ExecutionSpace& space() const { return workspace_.exec(); }

  /// The size of the workspace held now.
  [[nodiscard]] std::size_t bytes() const { return workspace_.bytes(); }

  /// Makes the workspace at least this large. Growing it waits for queued work.
  void reserve(std::size_t bytes) { workspace_.reserve(bytes); }

  /// Waits for queued work and frees the workspace. The Context stays usable.
  void release() { workspace_.release(); }

  /// Waits for queued work. Throws std::runtime_error if a kernel met bad data since the last wait.
  void wait() { workspace_.wait(); }

 private:
  friend struct detail::ContextAccess;
  detail::Workspace<ExecutionSpace> workspace_;
};

namespace detail {

struct ContextAccess {
  template <class Exec>
  static Workspace<Exec>& workspace(Context<Exec>& context) {
    return context.workspace_;
  }
};

template <class On>
inline constexpr bool is_context = false;
template <class Exec>
inline constexpr bool is_context<Context<Exec>> = true;

template <class On>
struct SpaceOfArgument {
  static_assert(is_context<On> || Kokkos::is_execution_space<std::remove_const_t<On>>::value,
                "tessel: the first argument must be an execution space instance or a non-const tessel::Context");
  using type = typename On::execution_space;
};

/// The execution space of a call's first argument.
template <class On>
using SpaceOf = typename SpaceOfArgument<std::remove_reference_t<On>>::type;

/// A Context's own workspace, or a temporary one for a bare instance. Bind the result to `auto&&`.
template <class On>
decltype(auto) workspace_of(On& on) {
  if constexpr (is_context<On>) {
    return ContextAccess::workspace(on);
  } else if constexpr (std::is_convertible_v<On&, SpaceOf<On>>) {
    return Workspace<SpaceOf<On>>(on);
  } else {
    return Workspace<SpaceOf<On>>(SpaceOf<On>());  // SpaceOf has refused the argument; this avoids a second error
  }
}

/// Ends a call that may have met bad data. A bare instance has no later wait that could report it.
template <class On, class Exec>
void report_faults_unless_context([[maybe_unused]] Workspace<Exec>& workspace) {
  if constexpr (!is_context<std::remove_reference_t<On>>) {
    workspace.wait();
  }
}

}  // namespace detail
}  // namespace tessel
