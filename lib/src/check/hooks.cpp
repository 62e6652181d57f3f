// The callbacks that -fsanitize=thread puts before every load, store and atomic. ThreadSanitizer itself is not linked.
// Outside a watched kernel they only do the operation, atomically, so instrumented code is right on real threads too.
#include <cstddef>
#include <mutex>

#include "check/on_access.hpp"

namespace tessel::detail::check {
namespace {

using u128 = __uint128_t;

inline void on_volatile(const volatile void* address, std::size_t bytes, bool write, const void* code) {
  if (watching != nullptr) {
    Unwatched()->volatile_access(address_of(address), bytes, write, code);
  } else {
    on_host(address_of(address), bytes, write ? Use::write : Use::read, code);
  }
}

/// Kokkos's updates are relaxed on a GPU, but older releases make them sequentially consistent on the host. So that
/// order counts only on a load or a store.
Atomic describe(AtomicKind kind, int order) {
  order &= 0xFF;  // GCC keeps hints above
  const bool both = order == __ATOMIC_ACQ_REL;
  const bool strict = order == __ATOMIC_SEQ_CST;
  return {kind, both || order == __ATOMIC_ACQUIRE || order == __ATOMIC_CONSUME || (strict && kind == AtomicKind::load),
          both || order == __ATOMIC_RELEASE || (strict && kind == AtomicKind::store)};
}

/// Replaces the word by next(word), atomically, and returns what it held. It stores nothing if the two are equal.
template <class T, class Next>
T update(volatile T* word, const Next& next) {
  if constexpr (sizeof(T) == sizeof(u128)) {
    static std::mutex mutex;  // few targets have the instruction without a library
    const std::lock_guard<std::mutex> lock(mutex);
    const T before = *word;
    if (next(before) != before) {
      *word = next(before);
    }
    return before;
  } else {
    T before = __atomic_load_n(word, __ATOMIC_SEQ_CST);
    while (next(before) != before &&
           !__atomic_compare_exchange_n(word, &before, next(before), true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
    }
    return before;
  }
}

template <class T, class Next>
T on_atomic(const volatile T* address, AtomicKind kind, int order, const void* code, const Next& next) {
  auto* const word = const_cast<volatile T*>(address);
  if (watching == nullptr) {
    on_host(address_of(word), sizeof(T), kind == AtomicKind::load ? Use::atomic_read : Use::atomic_write, code);
    if (kind != AtomicKind::load && order != __ATOMIC_RELAXED) {
      __atomic_thread_fence(__ATOMIC_SEQ_CST);  // in case nothing is stored
    }
    return update(word, next);
  }
  const Unwatched watcher;
  watcher->atomic(address_of(word), sizeof(T), describe(kind, order), code);
  const T before = update(word, next);
  watcher->after_atomic(next(before) != before);
  return before;
}

template <class T>
T compare_and_swap(volatile T* word, T expected, T value, int order, const void* code) {
  return on_atomic(word, AtomicKind::compare_and_swap, order, code,
                   [=](T old) { return old == expected ? value : old; });
}

template <class T>
int swap_or_learn(volatile T* word, T* expected, T value, int order, const void* code) {
  const T wanted = *expected;
  const T found = compare_and_swap(word, wanted, value, order, code);
  if (found != wanted) {
    *expected = found;
  }
  return found == wanted ? 1 : 0;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
// NOLINTBEGIN(bugprone-macro-parentheses): the compiler's names, and types as arguments
#define TESSEL_CALLER __builtin_return_address(0)

#define TESSEL_ACCESS_HOOKS(prefix, bytes)                                                                         \
  void __tsan_##prefix##read##bytes(void* address) { on_load<bytes>(address, TESSEL_CALLER); }                     \
  void __tsan_##prefix##write##bytes(void* address) { on_plain(address, bytes, true, TESSEL_CALLER); }             \
  void __tsan_##prefix##volatile_read##bytes(void* address) { on_volatile(address, bytes, false, TESSEL_CALLER); } \
  void __tsan_##prefix##volatile_write##bytes(void* address) { on_volatile(address, bytes, true, TESSEL_CALLER); }

#define TESSEL_UPDATE_HOOK(bits, name, kind, next)                                                  \
  u##bits __tsan_atomic##bits##_##name(volatile u##bits* word, u##bits value, int order) {          \
    return on_atomic(word, AtomicKind::kind, order, TESSEL_CALLER,                                  \
                     [value]([[maybe_unused]] u##bits old) { return static_cast<u##bits>(next); }); \
  }

#define TESSEL_HOOKS(bytes, bits)                                                                                      \
  TESSEL_ACCESS_HOOKS(, bytes)                                                                                         \
  TESSEL_ACCESS_HOOKS(unaligned_, bytes)                                                                               \
  TESSEL_UPDATE_HOOK(bits, exchange, exchange, value)                                                                  \
  TESSEL_UPDATE_HOOK(bits, fetch_add, update, old + value)                                                             \
  TESSEL_UPDATE_HOOK(bits, fetch_sub, update, old - value)                                                             \
  TESSEL_UPDATE_HOOK(bits, fetch_and, update, (old & value))                                                           \
  TESSEL_UPDATE_HOOK(bits, fetch_or, update, old | value)                                                              \
  TESSEL_UPDATE_HOOK(bits, fetch_xor, update, old ^ value)                                                             \
  TESSEL_UPDATE_HOOK(bits, fetch_nand, update, ~(old & value))                                                         \
  u##bits __tsan_atomic##bits##_load(const volatile u##bits* word, int order) {                                        \
    return on_atomic(word, AtomicKind::load, order, TESSEL_CALLER, [](u##bits old) { return old; });                   \
  }                                                                                                                    \
  void __tsan_atomic##bits##_store(volatile u##bits* word, u##bits value, int order) {                                 \
    on_atomic(word, AtomicKind::store, order, TESSEL_CALLER, [value](u##bits /*old*/) { return value; });              \
  }                                                                                                                    \
  u##bits __tsan_atomic##bits##_compare_exchange_val(volatile u##bits* word, u##bits expected, u##bits value,          \
                                                     int order, int /*failure_order*/) {                               \
    return compare_and_swap(word, expected, value, order, TESSEL_CALLER);                                              \
  }                                                                                                                    \
  int __tsan_atomic##bits##_compare_exchange_strong(volatile u##bits* word, u##bits* expected, u##bits value,          \
                                                    int order, int /*failure_order*/) {                                \
    return swap_or_learn(word, expected, value, order, TESSEL_CALLER);                                                 \
  }                                                                                                                    \
  int __tsan_atomic##bits##_compare_exchange_weak(volatile u##bits* word, u##bits* expected, u##bits value, int order, \
                                                  int /*failure_order*/) {                                             \
    return swap_or_learn(word, expected, value, order, TESSEL_CALLER);                                                 \
  }

extern "C" {

TESSEL_HOOKS(1, 8)
TESSEL_HOOKS(2, 16)
TESSEL_HOOKS(4, 32)
TESSEL_HOOKS(8, 64)
TESSEL_HOOKS(16, 128)

void __tsan_read_range(void* address, std::size_t bytes) { on_plain(address, bytes, false, TESSEL_CALLER); }
void __tsan_write_range(void* address, std::size_t bytes) { on_plain(address, bytes, true, TESSEL_CALLER); }
void __tsan_vptr_read(void** address) { on_plain(address, sizeof *address, false, TESSEL_CALLER); }
void __tsan_vptr_update(void** address, void* /*value*/) { on_plain(address, sizeof *address, true, TESSEL_CALLER); }

void __tsan_atomic_thread_fence(int order) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (watching != nullptr && order != __ATOMIC_RELAXED) {
    Unwatched()->fence();
  }
}
void __tsan_atomic_signal_fence(int /*order*/) {}

void __tsan_func_entry(void* caller) {
  if (watching != nullptr && watching->is_in_full()) {
    Unwatched()->call(caller);
  }
}

void __tsan_func_exit() {
  if (watching != nullptr && watching->is_in_full()) {
    Unwatched()->return_from_call();
  }
}

void __tsan_init() {}
void __tsan_ignore_thread_begin() {}
void __tsan_ignore_thread_end() {}

}  // extern "C"
// NOLINTEND(bugprone-macro-parentheses)
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

}  // namespace tessel::detail::check
