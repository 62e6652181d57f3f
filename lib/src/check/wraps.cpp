// Functions that are not instrumented, but that a check must see. The linker's --wrap sends their calls here.
#include <cstddef>
#include <cstring>

#include "check/session.hpp"
#include "check/watcher.hpp"
#include "check/watching.hpp"

namespace tessel::detail::checker {
namespace {

inline void on_copy(void* to, const void* from, std::size_t bytes, const void* code) {
  if (watching != nullptr && bytes > 0) {
    const Unwatched watcher;
    if (from != nullptr) {
      watcher->plain(address_of(from), bytes, false, code);
    }
    watcher->plain(address_of(to), bytes, true, code);
  }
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

// Kokkos::Impl::host_abort. It is how Serial and OpenMP refuse a team size, and how a bounds check fails.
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
  watching->set_locked(true);
  return true;
}

void __wrap__ZN6Kokkos4Impl25unlock_address_host_spaceEPv(void* address) {
  if (watching == nullptr) {
    __real__ZN6Kokkos4Impl25unlock_address_host_spaceEPv(address);
  } else {
    watching->set_locked(false);
  }
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

}  // namespace tessel::detail::checker
