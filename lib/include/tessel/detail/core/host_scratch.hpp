// Scratch for the threads of a host space.
//
// Kokkos's own will not do. When it cannot grow, it keeps a pointer to what it has just freed, and Kokkos 3 has one
// block for all host threads that launch on Serial.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace tessel::detail {

/// One launch's loan of the calling thread's blocks, which are kept for its next.
class HostScratch {
 public:
  /// Throws std::bad_alloc unless each of the `workers` gets its bytes.
  HostScratch(int workers, std::size_t bytes);
  HostScratch(const HostScratch&) = delete;
  HostScratch& operator=(const HostScratch&) = delete;
  ~HostScratch();

  /// It starts a cache line, and may hold anything.
  [[nodiscard]] void* of(int worker) const { return blocks_[worker].lines.get(); }

  /// Frees the calling thread's blocks.
  static void release();

 private:
  struct alignas(64) Line {
    char bytes[64];
  };
  struct Block {
    std::unique_ptr<Line[]> lines;
    std::size_t bytes = 0;
  };

  static std::vector<Block>& kept();

  std::vector<Block> blocks_;
};

}  // namespace tessel::detail
