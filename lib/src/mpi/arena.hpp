// The buffers of one call, laid out in the part of the workspace that the Device holds.
#pragma once

#include <tessel/detail/mpi/device.hpp>

namespace tessel::detail::mpi {

/// All buffers are taken first. Then the Device holds `bytes()`, the sorts reserve, and `bind` fixes the addresses.
class Arena {
 public:
  class Buffer {
   public:
    Buffer() = default;
    Buffer(const Arena* arena, i64 offset) : arena_(arena), offset_(offset) {}

    template <class T = char>
    [[nodiscard]] T* data() const {
      return reinterpret_cast<T*>(arena_->start_ + offset_);
    }
    [[nodiscard]] AnyIntegers integers(int bytes) const { return {data(), 1, bytes, false}; }

   private:
    const Arena* arena_ = nullptr;
    i64 offset_ = 0;
  };

  Buffer take(i64 bytes) {
    constexpr i64 alignment = 128;  // the sorts are fastest on whole lines
    const Buffer buffer(this, bytes_);
    bytes_ += ceil_div(bytes, alignment) * alignment;
    return buffer;
  }

  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(bytes_); }
  void bind(Device& device) { start_ = device.held(); }

 private:
  char* start_ = nullptr;
  i64 bytes_ = 0;
};

/// The bytes of an integer that can number this many rows.
inline int number_bytes(i64 rows) { return rows <= i64{1} << 32 ? 4 : 8; }

/// Sets numbers[i] to i.
inline void number_rows(Device& device, const AnyIntegers& numbers, i64 n) {
  device.run(MoveIntegers{{}, {}, 0, numbers, {}}, n);
}

}  // namespace tessel::detail::mpi
