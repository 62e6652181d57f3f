// Guarded fiber stacks, kept between launches because mapping one costs far more than most kernels' threads do.
#pragma once

#include <boost/context/protected_fixedsize_stack.hpp>
#include <boost/context/stack_context.hpp>
#include <cstddef>
#include <vector>

namespace tessel::detail::reference::fibers {

class StackPool {
 public:
  /// A stack allocator, in Boost's sense, that hands out one stack of the pool.
  struct Loan {
    boost::context::stack_context stack;
    [[nodiscard]] boost::context::stack_context allocate() const { return stack; }
    void deallocate(boost::context::stack_context& /*stack*/) const noexcept {}
  };

  StackPool() = default;
  StackPool(const StackPool&) = delete;
  StackPool& operator=(const StackPool&) = delete;
  ~StackPool() {
    for (auto& stack : stacks_) {
      allocator_.deallocate(stack);
    }
  }

  Loan lend(std::size_t index) {
    while (stacks_.size() <= index) {
      stacks_.push_back(allocator_.allocate());
    }
    // Stacks end on page boundaries. Staggered, their tops do not all compete for the same cache sets.
    const std::size_t stagger = index % 16 * 256;
    boost::context::stack_context stack = stacks_[index];
    stack.sp = static_cast<char*>(stack.sp) - stagger;
    stack.size -= stagger;
    return {stack};
  }

 private:
  static constexpr std::size_t stack_bytes = std::size_t{256} * 1024;  // address space; only touched pages take memory

  boost::context::protected_fixedsize_stack allocator_{stack_bytes};
  std::vector<boost::context::stack_context> stacks_;
};

}  // namespace tessel::detail::reference::fibers
