#include <tessel/detail/core/watched.hpp>

namespace tessel::detail {

#ifdef __ELF__
/// What instrumented code calls before a store. Its address is null in a program that has none.
__attribute__((weak)) void before_store(void* address) __asm__("__tsan_write8");
bool accesses_are_watched() { return before_store != nullptr; }
#else
bool accesses_are_watched() { return false; }
#endif

}  // namespace tessel::detail
