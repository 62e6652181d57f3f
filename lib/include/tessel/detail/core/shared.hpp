// Shared ownership of a host object, in a handle that a kernel's closure may hold.
#pragma once

#include <atomic>
#include <tessel/detail/core/compiler.hpp>

namespace tessel::detail {

/// std::shared_ptr cannot be copied or destroyed in device code. There, these copies count for nothing, as a View's do.
template <class T>
class Shared {
 public:
  template <class Argument>
  static Shared make(const Argument& argument) {
    return Shared(new Counted{T(argument)});
  }

  TESSEL_FUNCTION Shared(const Shared& other) noexcept : counted_(other.counted_) {
#if TESSEL_HOST_PASS
    counted_->owners.fetch_add(1, std::memory_order_relaxed);
#endif
  }

  TESSEL_FUNCTION Shared& operator=(Shared other) noexcept {
    Counted* const old = counted_;
    counted_ = other.counted_;
    other.counted_ = old;
    return *this;
  }

  TESSEL_FUNCTION ~Shared() {
#if TESSEL_HOST_PASS
    drop(counted_);
#endif
  }

  T& operator*() const { return counted_->object; }

 private:
  struct Counted {
    T object;
    std::atomic<long> owners{1};
  };

  explicit Shared(Counted* counted) : counted_(counted) {}

  // Inlined, it draws GCC's false warning of a use after free.
  __attribute__((noinline)) static void drop(Counted* counted) {
    if (counted->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete counted;
    }
  }

  Counted* counted_;
};

}  // namespace tessel::detail
