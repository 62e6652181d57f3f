// What a loop's body adds its terms to: the inside of tessel::Sum.
#pragma once

#include <tessel/detail/reduce/expansion.hpp>
#include <tessel/detail/reduce/term_batch.hpp>

namespace tessel::detail::reduce {

/// In a GPU kernel it lasts for one iteration, and holds the last term back. A simple body then has no branch, so the
/// loads of several iterations can be under way together. In a CPU kernel it fills a batch.
class Accumulator {
 public:
  Accumulator() = default;
  Accumulator(const Accumulator&) = delete;
  Accumulator& operator=(const Accumulator&) = delete;
  ~Accumulator() = default;

  TESSEL_FUNCTION void start(Expansion& expansion) { expansion_ = &expansion; }
  void start(TermBatch& batch) { batch_ = &batch; }

  TESSEL_FUNCTION void add(double term) {
#if TESSEL_HOST_PASS
    if (batch_ != nullptr) {
      batch_->terms[count_] = term;
      if (__builtin_expect(static_cast<long>(++count_ == TermBatch::capacity), 0) != 0) {
        batch_->flush_full();
        count_ = 0;
      }
      return;
    }
#endif
    if (count_ != 0) {
      expansion_->add(held_);
    }
    held_ = opaque(term);  // or a product that made it could be fused into the sum
    count_ = 1;
  }

  template <int Quick>
  TESSEL_FUNCTION void finish_iteration() const {
    expansion_->add<Quick>(held_);
  }
  void finish_batch() const { batch_->flush(count_); }

 private:
  Expansion* expansion_ = nullptr;
  TermBatch* batch_ = nullptr;
  double held_ = 0;
  int count_ = 0;
};

}  // namespace tessel::detail::reduce
