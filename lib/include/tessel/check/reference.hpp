// The Reference execution space. Include tessel/check.hpp, which adds the policies and loops that run on it.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <tessel/check/options.hpp>
#include <tessel/detail/core/error.hpp>
#include <tessel/detail/reference/devices.hpp>
#include <tessel/detail/reference/fiber_space.hpp>
#include <type_traits>

namespace tessel {

/// A Kokkos execution space that runs teams of up to 1,024 threads as fibers on the calling CPU thread, in host memory.
/// Tessel runs its GPU kernels on it. A launch is complete when it returns.
class Reference {
 public:
  using execution_space = Reference;
  using memory_space = Kokkos::HostSpace;
  using device_type = Kokkos::Device<Reference, memory_space>;
  using array_layout = Kokkos::LayoutLeft;
  using size_type = memory_space::size_type;
  using index_type = std::make_signed_t<size_type>;
  using scratch_memory_space = Kokkos::ScratchMemorySpace<Reference>;

  /// Threads times vector lanes.
  static constexpr int max_team_fibers = detail::reference::fibers::max_team_fibers;
  /// How many teams are under way at once.
  static constexpr int resident_teams = detail::reference::fibers::resident_teams;

  /// Within tessel::check, the instance has the options of the run.
  Reference() : Reference(detail::reference::ambient_reference_options()) {}
  explicit Reference(const ReferenceOptions& options)
      : options_(options), named_(detail::reference::find_device("Reference", options.device)) {
    if (options.lanes != 32 && options.lanes != 64) {
      detail::throw_invalid("Reference", "lanes is ", options.lanes, " but must be 32 or 64");
    }
    if (options.auto_team_size < 1 || options.auto_team_size > max_team_fibers) {
      detail::throw_invalid("Reference", "auto_team_size is ", options.auto_team_size, " but must be 1 to ",
                            max_team_fibers);
    }
    if (named_ != nullptr) {
      options_.lanes = named_->lanes;
      options_.device = named_->name;  // which outlives the caller's text
    }
  }

  [[nodiscard]] const ReferenceOptions& options() const { return options_; }

  static const char* name() { return "Reference"; }
  static int concurrency() { return resident_teams * max_team_fibers; }
  void fence(const std::string& /*label*/ = {}) const {}
  void print_configuration(std::ostream& out, bool /*verbose*/ = false) const {
    out << "Reference: " << options_.lanes << " lanes, seed " << options_.seed;
    out << (named_ != nullptr ? ", as " : "") << options_.device << '\n';
  }

  /// All instances share the calling thread.
  friend bool operator==(const Reference& /*a*/, const Reference& /*b*/) { return true; }
  friend bool operator!=(const Reference& /*a*/, const Reference& /*b*/) { return false; }

  // Kokkos calls these.
  static bool in_parallel() { return false; }
  static bool impl_is_initialized() { return true; }
  static std::uint32_t impl_instance_id() { return 1; }
  static int impl_max_hardware_threads() { return concurrency(); }
  TESSEL_FUNCTION static int impl_hardware_thread_id() {
    int slot = 0;
    TESSEL_HOST_ONLY(slot = detail::reference::fibers::own_slot());
    return slot;
  }

 private:
  friend struct detail::reference::FiberSpace<Reference>;
  ReferenceOptions options_;
  const detail::Device* named_;
};

}  // namespace tessel
