// The Reference execution space, and what Kokkos needs to know about a space from outside its tree.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ostream>
#include <string>
#include <tessel/check/options.hpp>
#include <tessel/detail/core/error.hpp>
#include <tessel/detail/reference/devices.hpp>
#include <tessel/detail/reference/fibers.hpp>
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
  static constexpr int max_team_fibers = detail::fibers::max_team_fibers;
  /// How many teams are under way at once.
  static constexpr int resident_teams = detail::fibers::resident_teams;

  /// Within tessel::check, the instance has the options of the run.
  Reference() : Reference(detail::ambient_reference_options()) {}
  explicit Reference(const ReferenceOptions& options)
      : options_(options), named_(detail::find_device("Reference", options.device)) {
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
    TESSEL_HOST_ONLY(slot = detail::fibers::own_slot());
    return slot;
  }

 private:
  friend struct detail::DeviceTraits<Reference>;
  ReferenceOptions options_;
  const detail::Device* named_;
};

/// Reference is launched as a program built for an H100 would be, whose bounds ask the most of any other device.
template <>
struct detail::DeviceTraits<Reference> {
  static constexpr Device built_for = [] {
    Device device = devices::h100;
    device.fp64_mma = false;
    return device;
  }();

  /// With so few SMs, a short input reaches the shapes that a GPU takes for a long one.
  static Device of(const Reference& exec) {
    Device device = exec.named_ != nullptr ? *exec.named_ : built_for;
    device.sms = 2;
    device.lanes = exec.options_.lanes;
    return device;
  }
};

}  // namespace tessel

template <>
struct Kokkos::Tools::Experimental::DeviceTypeTraits<tessel::Reference> {
  static constexpr DeviceType id = DeviceType::Unknown;
  static int device_id(const tessel::Reference& /*exec*/) { return 0; }
};

template <>
struct Kokkos::Impl::MemorySpaceAccess<Kokkos::HostSpace, tessel::Reference::scratch_memory_space> {
  enum : bool { assignable = false, accessible = true, deepcopy = false };
};

// Kokkos compiles its own host copy for its own spaces only.
template <>
struct Kokkos::Impl::DeepCopy<Kokkos::HostSpace, Kokkos::HostSpace, tessel::Reference> {
  DeepCopy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
  DeepCopy(const tessel::Reference& /*exec*/, void* to, const void* from, std::size_t bytes)
      : DeepCopy(to, from, bytes) {}
};
