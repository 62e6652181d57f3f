// What the wrapped functions of check/wraps.cpp call in the shared library, which is itself linked with no --wrap and
// with no Kokkos; and the wrapped forms of new, which only a whole program needs.
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>

#include "check/on_access.hpp"

namespace tessel::detail::check {
namespace {

std::mutex wide_atomics;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming): the linker's
extern "C" {

void* __real_memmove(void* to, const void* from, std::size_t bytes) { return std::memmove(to, from, bytes); }
void* __real_memset(void* to, int value, std::size_t bytes) { return std::memset(to, value, bytes); }
void* __real_malloc(std::size_t bytes) { return std::malloc(bytes); }

[[noreturn]] void __real__ZN6Kokkos4Impl10host_abortEPKc(const char* message) {
  static_cast<void>(std::fputs(message, stderr));
  std::abort();
}

bool __real__ZN6Kokkos4Impl23lock_address_host_spaceEPv(void* /*address*/) { return wide_atomics.try_lock(); }
void __real__ZN6Kokkos4Impl25unlock_address_host_spaceEPv(void* /*address*/) { wide_atomics.unlock(); }

void* __wrap__Znwm(std::size_t bytes) { return on_heap_block(operator new(bytes), bytes); }
void* __wrap__Znam(std::size_t bytes) { return on_heap_block(operator new[](bytes), bytes); }

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

}  // namespace tessel::detail::check
