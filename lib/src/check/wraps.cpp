// Functions that are not instrumented, but that a check must see. The linker's --wrap sends their calls here.
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>

#include "check/on_access.hpp"
#include "check/session.hpp"

namespace tessel::detail::check {
namespace {

inline void on_copy(void* to, const void* from, std::size_t bytes, const void* code) {
  if (bytes > 0) {
    if (from != nullptr) {
      on_plain(from, bytes, false, code);
    }
    on_plain(to, bytes, true, code);
  }
}

/// While a check's body runs on Reference, a block is followed by a margin that nothing else uses.
template <class Allocate>
void* allocate_with_margin(std::size_t bytes, const Allocate& allocate) {
  Session* const session = Session::current();
  if (session == nullptr || session->is_on_real_space() || bytes > PTRDIFF_MAX) {
    return allocate(bytes);
  }
  const Unwatched unwatched;
  const std::size_t margin = 4096 + min(bytes, std::size_t{1} << 20);
  void* const block = allocate(bytes + margin);
  session->regions().note_block({address_of(block), address_of(block) + bytes, address_of(block) + bytes + margin});
  return block;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming): the linker's
// names
extern "C" {

void* __real_memmove(void* to, const void* from, std::size_t bytes);
void* __real_memset(void* to, int value, std::size_t bytes);

void* __wrap_memmove(void* to, const void* from, std::size_t bytes) {
  on_copy(to, from, bytes, __builtin_return_address(0));
  return __real_memmove(to, from, bytes);
}

void* __wrap_memset(void* to, int value, std::size_t bytes) {
  on_copy(to, nullptr, bytes, __builtin_return_address(0));
  return __real_memset(to, value, bytes);
}

// Clang 15 and later call these names themselves.
void* __wrap_memcpy(void* to, const void* from, std::size_t bytes) __attribute__((alias("__wrap_memmove")));
void* __tsan_memcpy(void* to, const void* from, std::size_t bytes) __attribute__((alias("__wrap_memmove")));
void* __tsan_memmove(void* to, const void* from, std::size_t bytes) __attribute__((alias("__wrap_memmove")));
void* __tsan_memset(void* to, int value, std::size_t bytes) __attribute__((alias("__wrap_memset")));

// Kokkos allocates with malloc, or in later releases with the operator new below.
void* __real_malloc(std::size_t bytes);

void* __wrap_malloc(std::size_t bytes) { return on_heap_block(allocate_with_margin(bytes, __real_malloc), bytes); }

// Kokkos::Impl::host_abort. It is how Serial and OpenMP reject a team size, and how a bounds check fails.
[[noreturn]] void __real__ZN6Kokkos4Impl10host_abortEPKc(const char* message);

[[noreturn]] void __wrap__ZN6Kokkos4Impl10host_abortEPKc(const char* message) {
  if (watching != nullptr) {
    Unwatched()->stop_at_abort(message, __builtin_return_address(0));
  }
  const Session* const session = Session::current();
  if (session != nullptr && session->is_on_real_space() && std::strstr(message, "Team Size is too large") != nullptr) {
    throw TeamTooLarge();
  }
  __real__ZN6Kokkos4Impl10host_abortEPKc(message);
}

// The lock around Kokkos 3's atomics of sizes other than 4 and 8 bytes. A fiber must not give way while it has it.
__attribute__((weak)) bool __real__ZN6Kokkos4Impl23lock_address_host_spaceEPv(void* address);
__attribute__((weak)) void __real__ZN6Kokkos4Impl25unlock_address_host_spaceEPv(void* address);

bool __wrap__ZN6Kokkos4Impl23lock_address_host_spaceEPv(void* address) {
  if (watching == nullptr) {
    return __real__ZN6Kokkos4Impl23lock_address_host_spaceEPv(address);
  }
  Unwatched()->lock(address_of(address));
  return true;
}

void __wrap__ZN6Kokkos4Impl25unlock_address_host_spaceEPv(void* address) {
  if (watching == nullptr) {
    __real__ZN6Kokkos4Impl25unlock_address_host_spaceEPv(address);
  } else {
    Unwatched()->unlock(address_of(address));
  }
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

}  // namespace tessel::detail::check

// Weak, so that a program's own replacement wins. Like the standard one, it calls the form that throws.
// NOLINTNEXTLINE(cert-dcl54-cpp,misc-new-delete-overloads): the standard delete matches it
__attribute__((weak)) void* operator new(std::size_t bytes, std::align_val_t alignment,
                                         const std::nothrow_t& /*tag*/) noexcept {
  try {
    return tessel::detail::check::allocate_with_margin(
        bytes, [alignment](std::size_t all) { return operator new(all, alignment); });
  } catch (...) {
    return nullptr;
  }
}
