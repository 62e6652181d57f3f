// Places several arrays in one block of workspace or scratch.
#pragma once

#include <cstddef>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// Add every array, get a block of `bytes()`, then ask each slot for its address in the block.
class BlockLayout {
 public:
  template <class T>
  struct Slot {
    std::size_t offset;
    [[nodiscard]] T* in(void* block) const { return reinterpret_cast<T*>(static_cast<char*>(block) + offset); }
  };

  template <class T>
  Slot<T> add(i64 count) {
    const Slot<T> slot{bytes_};
    bytes_ += (static_cast<std::size_t>(count) * sizeof(T) + line - 1) / line * line;
    return slot;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  static constexpr std::size_t line = 128;  // arrays share no cache line, on a CPU or a GPU
  std::size_t bytes_ = 0;
};

}  // namespace tessel::detail
