// The simulated GPU's memory spaces, which Kokkos treats as it does CudaSpace, CudaUVMSpace and CudaHostPinnedSpace.
#pragma once

#include <Kokkos_HostSpace.hpp>
#include <cstddef>
#include <impl/Kokkos_SharedAlloc_timpl.hpp>
#include <string>
#include <tessel/detail/check/program.hpp>
#include <tessel/detail/check/simulated_gpu/events.hpp>
#include <type_traits>

namespace tessel::detail::check {

template <Memory Kind>
class SimulatedSpace {
 public:
  using memory_space = SimulatedSpace;
  using execution_space = std::conditional_t<Kind == Memory::pinned, Kokkos::HostSpace::execution_space, SimulatedGpu>;
  using device_type = Kokkos::Device<execution_space, memory_space>;
  using size_type = unsigned;

  static constexpr const char* name() {
    return Kind == Memory::device ? "SimulatedDevice"
                                  : (Kind == Memory::shared ? "SimulatedShared" : "SimulatedPinned");
  }

  /// Kokkos gives `data_bytes` when the rest is its header. An empty View has only that.
  void* allocate(const char* label, std::size_t bytes, std::size_t data_bytes = 0) const {
    constexpr std::size_t header = sizeof(Kokkos::Impl::SharedAllocationHeader);
    const std::size_t header_bytes = bytes == data_bytes + header && label != unlabelled ? header : 0;
    void* const block = program::allocate(Kind, label, header_bytes, bytes - header_bytes);
    if (Kokkos::Profiling::profileLibraryLoaded()) {
      Kokkos::Profiling::allocateData(Kokkos::Tools::make_space_handle(name()), label, block,
                                      data_bytes > 0 ? data_bytes : bytes);
    }
    return block;
  }
  void* allocate(std::size_t bytes) const { return allocate(unlabelled, bytes); }

  template <class Exec, class... Arguments, std::enable_if_t<Kokkos::is_execution_space<Exec>::value, int> = 0>
  void* allocate(const Exec& /*exec*/, Arguments... arguments) const {
    return allocate(arguments...);
  }

  void deallocate(const char* label, void* block, std::size_t bytes, std::size_t data_bytes = 0) const {
    if (Kokkos::Profiling::profileLibraryLoaded()) {
      Kokkos::Profiling::deallocateData(Kokkos::Tools::make_space_handle(name()), label, block,
                                        data_bytes > 0 ? data_bytes : bytes);
    }
    program::deallocate(block);
  }
  void deallocate(void* block, std::size_t bytes) const { deallocate(unlabelled, block, bytes); }

 private:
  static constexpr char unlabelled[] = "[unlabeled]";
};

template <bool Assignable, bool Accessible>
struct SpaceAccess {
  enum : bool { assignable = Assignable, accessible = Accessible, deepcopy = true };
};

}  // namespace tessel::detail::check

namespace Kokkos::Impl {

template <tessel::detail::check::Memory Kind>
struct MemorySpaceAccess<HostSpace, tessel::detail::check::SimulatedSpace<Kind>>
    : tessel::detail::check::SpaceAccess<Kind == tessel::detail::check::Memory::pinned,
                                         Kind != tessel::detail::check::Memory::device> {};

template <tessel::detail::check::Memory Kind>
struct MemorySpaceAccess<tessel::detail::check::SimulatedSpace<Kind>, HostSpace>
    : tessel::detail::check::SpaceAccess<false, Kind == tessel::detail::check::Memory::pinned> {};

template <tessel::detail::check::Memory To, tessel::detail::check::Memory From>
struct MemorySpaceAccess<tessel::detail::check::SimulatedSpace<To>, tessel::detail::check::SimulatedSpace<From>>
    : tessel::detail::check::SpaceAccess<
          To == From || (To == tessel::detail::check::Memory::device && From == tessel::detail::check::Memory::shared),
          To != tessel::detail::check::Memory::pinned || From != tessel::detail::check::Memory::device> {};

/// The header is in fact host memory, so the record is that of a host space.
template <tessel::detail::check::Memory Kind>
class SharedAllocationRecord<tessel::detail::check::SimulatedSpace<Kind>, void>
    : public SharedAllocationRecordCommon<tessel::detail::check::SimulatedSpace<Kind>> {
  using Space = tessel::detail::check::SimulatedSpace<Kind>;
  using Common = SharedAllocationRecordCommon<Space>;

 public:
  std::string get_label() const override {
    tessel::detail::check::program::label_read(this->m_alloc_ptr);
    return Common::get_label();
  }

#if KOKKOS_VERSION >= 40300
  using Common::Common;
#else
  SharedAllocationRecord(const Space& space, const std::string& label, std::size_t bytes,
                         SharedAllocationRecord<void, void>::function_type destroy = &Common::deallocate)
      : Common(
#ifdef KOKKOS_ENABLE_DEBUG
            &s_root_record,
#endif
            static_cast<SharedAllocationHeader*>(
                space.allocate(label.c_str(), sizeof(SharedAllocationHeader) + bytes, bytes)),
            sizeof(SharedAllocationHeader) + bytes, destroy
#if KOKKOS_VERSION >= 30700
            ,
            label
#endif
        ) {
    this->_fill_host_accessible_header_info(*this->m_alloc_ptr, label);
  }

  template <class Exec, class... Rest>
  SharedAllocationRecord(const Exec& /*exec*/, const Space& space, const Rest&... rest)
      : SharedAllocationRecord(space, rest...) {}

  ~SharedAllocationRecord() override {
    m_space.deallocate(this->m_alloc_ptr->label(), this->m_alloc_ptr, this->m_alloc_size, this->size());
  }

  Space m_space;
#ifdef KOKKOS_ENABLE_DEBUG
  static inline SharedAllocationRecord<void, void> s_root_record;
#endif
#endif
};

// Kokkos takes all code here for the host's, and would abort at any access to device memory. The checker decides that.
#define TESSEL_ALLOW_ACCESS(Check)                                \
  template <class Memory, class From, bool Accessible>            \
  struct Check;                                                   \
  template <class From>                                           \
  struct Check<tessel::detail::check::DeviceSpace, From, false> { \
    template <class... Arguments>                                 \
    explicit Check(const Arguments&... /*arguments*/) {}          \
  }
TESSEL_ALLOW_ACCESS(RuntimeCheckMemoryAccessViolation);
TESSEL_ALLOW_ACCESS(RuntimeCheckViewMemoryAccessViolation);
TESSEL_ALLOW_ACCESS(RuntimeCheckBasicViewMemoryAccessViolation);
#undef TESSEL_ALLOW_ACCESS

#if KOKKOS_VERSION < 30600
template <>
struct verify_space<HostSpace, tessel::detail::check::DeviceSpace, false> {
  static void check() {}
};
#endif

}  // namespace Kokkos::Impl
