// The memory whose bounds a check knows: the Views that its body allocates, and scratch.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tessel/detail/check/driver.hpp>
#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/reference/fibers.hpp>
#include <vector>

namespace tessel::detail::check {

using Address = std::uintptr_t;

/// The checker keeps its records by lines of this many bytes, with a bit for each byte in a 64-bit mask.
inline constexpr Address line_bytes = 64;

inline Address address_of(const volatile void* pointer) { return reinterpret_cast<Address>(pointer); }
// NOLINTNEXTLINE(performance-no-int-to-ptr): the address came from a pointer
inline char* bytes_at(Address address) { return reinterpret_cast<char*>(address); }

inline bool contains(reference::fibers::Bytes bytes, Address address) {
  return address - address_of(bytes.data) < bytes.size;
}

/// The mask of those bytes of the line at `line` that lie in [begin, end).
inline u64 bytes_within(Address line, Address begin, Address end) {
  const auto below = [line](Address limit) {
    return limit >= line + line_bytes ? ~u64{0} : (u64{1} << (max(limit, line) - line)) - 1;
  };
  return below(end) & ~below(begin);
}

inline u64 digest_of_words(const u64 (&words)[line_bytes / 8]) {
  u64 mixed = 0;
  for (const u64 word : words) {
    mixed = (mixed ^ mixed >> 29 ^ word) * 0x9E3779B97F4A7C15U;
  }
  return mixed;
}

/// What new memory is filled with. It repeats every eight bytes, so a copy of unwritten memory is still poison. As any
/// signed type it is a large negative number.
class Poison {
 public:
  explicit Poison(u64 seed = 0);
  void fill(Address begin, Address end) const;
  [[nodiscard]] bool fills(Address begin, Address end) const;

 private:
  std::array<char, 8> bytes_{};
};

struct Region {
  std::string label;
  /// The data is [begin, end), and its allocation may be rounded up to `rounded_end`. Nothing else uses [low, high).
  Address low = 0;
  Address begin = 0;
  Address end = 0;
  Address rounded_end = 0;
  Address high = 0;
  /// The room whose scratch this is, or -1 for a View.
  int room = -1;
  Poison poison;
  /// For each line, the bytes known to be written. Empty if all are.
  std::vector<u64> written;
  std::optional<ArrayShape> shape;
  std::string last_writer;

  /// Fills the region with poison, and takes it to be unwritten.
  void spoil(const Poison& with);
  /// Marks as written what code that was not watched has changed in one line, by groups of four bytes.
  void notice_host_writes(Address line);
  void mark_written(Address address, std::size_t bytes);
  /// Kokkos has constructed the elements.
  void mark_initialised();
};

/// What was asked of the allocator, and the margin after it.
struct Block {
  Address begin = 0;
  Address end = 0;
  Address margin_end = 0;
};

class Regions {
 public:
  using Map = std::map<Address, std::shared_ptr<Region>>;  // by `low`

  /// The block that the next View may be in.
  void note_block(const Block& block) { last_block_ = block; }
  /// See note_allocation. Returns the new region, or null if the block is no View's.
  Region* add_view(const char* label, Address block, std::size_t bytes, std::size_t header_bytes, const Poison& poison);
  void add(const std::shared_ptr<Region>& region) { by_low_[region->low] = region; }
  void remove(Address low) { by_low_.erase(low); }
  /// Forgets the blocks that seemed to be Views, but in which Kokkos has put no header.
  void drop_impostors();

  /// The region that has data in [address, address + bytes), or null.
  [[nodiscard]] std::shared_ptr<Region> holding(Address address, std::size_t bytes = 1) const;
  /// The bytes of a line that lie just before or after a region's data.
  [[nodiscard]] u64 forbidden_bytes(Address line) const;
  /// The last region whose `low` is at most `address`, or null.
  [[nodiscard]] std::shared_ptr<Region> last_from(Address address) const;

  [[nodiscard]] const Map& all() const { return by_low_; }

 private:
  Block last_block_;
  Map by_low_;
  std::vector<Address> unconfirmed_;
};

}  // namespace tessel::detail::check
