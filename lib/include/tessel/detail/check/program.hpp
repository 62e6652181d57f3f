// What the simulated GPU asks of the checker of a whole program. It needs no Kokkos, and is compiled in lib/src.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tessel/detail/reference/fiber_space.hpp>

namespace tessel::detail::check {

enum class Memory { host, device, shared, pinned };

class SimulatedGpu;
template <Memory Kind>
class SimulatedSpace;
using DeviceSpace = SimulatedSpace<Memory::device>;

/// Instances are numbered, from the default one.
inline constexpr int default_instance = 0;
/// Work that the calling thread does itself, at once.
inline constexpr int no_instance = -1;

namespace program {

/// Says that the program has Kokkos in it, and so reports when it ends.
void start();
/// Kokkos is being initialised.
void stand_guard();

reference::Machine machine();
int new_instance();
void fence(int instance);
void fence_all();

// Each of these is done before it returns, but counts as under way until its instance is fenced.
void queue(int instance, const reference::Dispatch& dispatch);
void copy(int instance, void* to, const void* from, std::size_t bytes);
void clear(int instance, void* to, std::size_t bytes);

/// Returns a block of `header_bytes`, which are Kokkos's, and then `bytes` of data. Throws std::bad_alloc.
void* allocate(Memory memory, const char* label, std::size_t header_bytes, std::size_t bytes);
void deallocate(void* block);

/// The address of the callback that listens, or 0. Each shared library may have its own copy of that function.
std::uintptr_t& listener();

// What Kokkos tells its tools.
void host_view_allocated(const char* label, const void* block, std::size_t header_bytes, std::size_t bytes);
void host_view_freed(const void* block);
void kernel_begins(const char* label);
void kernel_ends();
void dual_view_synced();

/// Kokkos has asked for the label of the device View in this block, as it does to name a mirror.
void label_read(const void* block);

}  // namespace program
}  // namespace tessel::detail::check
