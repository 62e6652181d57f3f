// How a CPU thread fills a buffer with weights. The slow paths are marked cold, or GCC keeps a caller's numbers in
// memory throughout.
#pragma once

#include <tessel/detail/scatter/table.hpp>
#include <tessel/detail/scatter/tuning.hpp>

namespace tessel::detail::scatter {

__attribute__((cold, noinline)) inline void add_full_pending(const Table& table, int copy, Pending& pending,
                                                             i64 count) noexcept {
  add_pending(table, copy, pending, count);
}

/// The copy's own buffer, or a spare one if another access has that.
__attribute__((cold, noinline)) inline Pending* empty_pending(const Table& table, int copy) noexcept {
  Pending* pending = table.pending(copy);
  if (pending->count < Pending::capacity) {
    add_pending(table, copy, *pending, pending->count);
  } else {
    pending = take_spare();
  }
  return pending;
}

__attribute__((cold, noinline)) inline void end_spare_pending(const Table& table, int copy, Pending* spare,
                                                              i64 count) noexcept {
  add_pending(table, copy, *spare, count);
  return_spare(spare);
}

class BufferingAdder {
 public:
  BufferingAdder(const BufferingAdder&) = delete;
  BufferingAdder& operator=(const BufferingAdder&) = delete;

  template <int Rank>
  TESSEL_FUNCTION void add(const u32 (&indices)[Rank], double weight) {
    pending_->set(count_++, indices, weight);
    make_room(1);
  }

  /// The compiler can then drop the tests in as many additions.
  TESSEL_FUNCTION void make_room([[maybe_unused]] i64 weights) {
#if TESSEL_HOST_PASS
    if (lacks_room(weights)) {
      add_full_pending(table_, copy_, *pending_, count_);
      count_ = 0;
    }
#endif
  }

 protected:
  TESSEL_FUNCTION BufferingAdder(const Table& table, int copy, Pending* pending)
      : table_(table), copy_(copy), pending_(pending) {}
  ~BufferingAdder() = default;

  TESSEL_FUNCTION bool lacks_room(i64 weights) const {
    return __builtin_expect(static_cast<long>(count_ > Pending::capacity - weights), 0) != 0;
  }

  const Table& table_;
  int copy_;
  Pending* pending_;
  i64 count_ = 0;
};

/// For `access()`. Its weights wait in the table for those of later iterations.
template <class Token>
class CpuAdder : public BufferingAdder {
 public:
  TESSEL_FUNCTION CpuAdder(const Table& table, const Token& token)
      : BufferingAdder(table, token.acquire(), nullptr), token_(token) {
#if TESSEL_HOST_PASS
    pending_ = table.pending(copy_);
    count_ = pending_->count;
    if (lacks_room(tuning::cpu::usual_weights)) {
      pending_ = empty_pending(table, copy_);
      count_ = 0;
    }
    pending_->count = Pending::capacity;
#endif
  }
  TESSEL_FUNCTION ~CpuAdder() {
#if TESSEL_HOST_PASS
    pending_->count = count_;
    if (__builtin_expect(static_cast<long>(pending_->is_spare), 0) != 0) {
      end_spare_pending(table_, copy_, pending_, count_);
    }
#endif
    token_.release(copy_);
  }

 private:
  const Token& token_;
};

/// For a CPU team's share of parallel_deposit, with a buffer of its own.
class ShareAdder : public BufferingAdder {
 public:
  ShareAdder(const Table& table, int copy, Pending& pending) : BufferingAdder(table, copy, &pending) {}
  ~ShareAdder() { add_full_pending(table_, copy_, *pending_, count_); }
};

}  // namespace tessel::detail::scatter
