#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/core/kernel_scope.hpp>

// fesetenv would do, but takes longer than a small kernel.
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace tessel::detail {
namespace {

#if defined(__x86_64__)

constexpr u64 flush_bits = 0x8040;  // MXCSR's FTZ and DAZ
u64 float_control() { return _mm_getcsr(); }
void set_float_control(u64 bits) { _mm_setcsr(static_cast<unsigned>(bits)); }

#elif defined(__aarch64__)

constexpr u64 flush_bits = u64{1} << 24;  // FPCR's FZ
u64 float_control() {
  u64 bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void set_float_control(u64 bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }

#else

constexpr u64 flush_bits = 0;
u64 float_control() { return 0; }
void set_float_control(u64 /*bits*/) {}

#endif

}  // namespace

KernelScope::KernelScope() : flushing_(float_control() & flush_bits) {
  if (flushing_ != 0) {
    set_float_control(float_control() & ~flush_bits);
  }
  compiler_barrier();
}

KernelScope::~KernelScope() {
  compiler_barrier();
  if (flushing_ != 0) {
    set_float_control(float_control() | flushing_);
  }
}

void call_with_subnormals(void (*call)(const void* closure), const void* closure) {
  const KernelScope scope;
  call(closure);
}

}  // namespace tessel::detail
