// What every call does with its first argument, an instance or a Context, and how it shows itself to Kokkos's tools.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/core/workspace.hpp>
#include <type_traits>

namespace tessel {

template <class ExecutionSpace>
class Context;

namespace detail {

/// A Kokkos profiling region that lasts as long as this object. With no tool loaded it does not build Kokkos's string,
/// which would allocate.
class ProfilingRegion {
 public:
  explicit ProfilingRegion(const char* name) : is_open_(Kokkos::Tools::profileLibraryLoaded()) {
    if (is_open_) {
      Kokkos::Profiling::pushRegion(name);
    }
  }
  ProfilingRegion(const ProfilingRegion&) = delete;
  ProfilingRegion& operator=(const ProfilingRegion&) = delete;
  ~ProfilingRegion() {
    if (is_open_) {
      Kokkos::Profiling::popRegion();
    }
  }

 private:
  bool is_open_;
};

struct ContextAccess {
  template <class Exec>
  static Workspace<Exec> workspace(const Context<Exec>& context) {
    return context.workspace();
  }
};

template <class On>
inline constexpr bool is_context = false;
template <class Exec>
inline constexpr bool is_context<Context<Exec>> = true;
template <class Exec>
inline constexpr bool is_context<const Context<Exec>> = true;

template <class On>
struct SpaceOfArgument {
  static_assert(is_context<On> || Kokkos::is_execution_space<std::remove_const_t<On>>::value,
                "tessel: the first argument must be an execution space instance or a tessel::Context");
  using type = typename On::execution_space;
};

/// The execution space of a call's first argument.
template <class On>
using SpaceOf = typename SpaceOfArgument<std::remove_reference_t<On>>::type;

/// A Context's own workspace, or a temporary one for a bare instance.
template <class On>
auto workspace_of(On& on) {
  if constexpr (is_context<On>) {
    return ContextAccess::workspace(on);
  } else if constexpr (std::is_convertible_v<On&, SpaceOf<On>>) {
    return Workspace<SpaceOf<On>>(on);
  } else {
    return Workspace<SpaceOf<On>>(SpaceOf<On>());  // SpaceOf has rejected the argument; this avoids a second error
  }
}

/// Ends a call that may have met bad data. A bare instance has no later wait that could report it.
template <class On, class Exec>
void report_faults_unless_context([[maybe_unused]] Workspace<Exec>& workspace) {
  if constexpr (!is_context<std::remove_reference_t<On>>) {
    workspace.throw_fault();
  }
}

}  // namespace detail
}  // namespace tessel
