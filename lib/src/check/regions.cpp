#include "check/regions.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "reference/launch.hpp"

namespace tessel::detail::check {
namespace {

/// What the allocator says of a block that has no margin. Older Kokkos aligns a block itself, and keeps malloc's
/// pointer in the word before it.
Block measured_block(Address block) {
  Address given = 0;
  std::memcpy(&given, bytes_at(block - sizeof given), sizeof given);
  const Address start = given < block && block - given <= 256 ? given : block;
  const Address end = start + malloc_usable_size(bytes_at(start));
  return {start, end, end + sizeof(std::size_t)};  // the allocator's own word comes next
}

}  // namespace

Poison::Poison(u64 seed) {
  reference::fibers::Dice dice(seed * 0x9E3779B97F4A7C15U);
  for (std::size_t i = 0; i < bytes_.size(); ++i) {
    const u64 least = i % 4 == 3 ? 0xC8 : 0x80;  // a float's sign and exponent
    bytes_[i] = static_cast<char>(least + dice.below(0xFF - least));
  }
}

void Poison::fill(Address begin, Address end) const {
  for (; begin < end && (begin % 8 != 0 || end - begin < 8); ++begin) {
    *bytes_at(begin) = bytes_[begin % 8];
  }
  for (; end - begin >= 8; begin += 8) {
    std::memcpy(bytes_at(begin), bytes_.data(), 8);
  }
  for (; begin < end; ++begin) {
    *bytes_at(begin) = bytes_[begin % 8];
  }
}

bool Poison::fills(Address begin, Address end) const {
  while (begin < end && *bytes_at(begin) == bytes_[begin % 8]) {
    ++begin;
  }
  return begin >= end;
}

void Region::spoil(const Poison& with) {
  poison = with;
  poison.fill(begin, end);
  written.assign(begin % line_bytes == 0 ? ceil_div(end - begin, line_bytes) : 0, 0);
}

void Region::notice_host_writes(Address line) {
  u64& mask = written[(line - begin) / line_bytes];
  const u64 before = mask;
  for (Address byte = line; before != ~u64{0} && byte < min(line + line_bytes, end); ++byte) {
    if ((before >> (byte - line) & 1) == 0 && !poison.fills(byte, byte + 1)) {
      mask |= u64{15} << ((byte - line) / 4 * 4);
    }
  }
}

void Region::mark_written(Address address, std::size_t bytes) {
  for (std::size_t line = (address - begin) / line_bytes;
       line < written.size() && begin + line * line_bytes < address + bytes; ++line) {
    written[line] |= bytes_within(begin + line * line_bytes, address, address + bytes);
  }
}

void Region::mark_initialised() {
  written = {};
  // Kokkos rounds a size up to a multiple of 8. If it has zeroed all but the last few bytes, those are the rounding.
  Address last = end;
  while (last > begin && end - last < 7 && poison.fills(last - 1, last)) {
    --last;
  }
  if (last < end && std::all_of(bytes_at(begin), bytes_at(last), [](char byte) { return byte == 0; })) {
    end = last;
  }
}

Region* Regions::add_view(const char* label, Address block, std::size_t bytes, std::size_t header_bytes,
                          const Poison& poison) {
  // Kokkos reports memory that has no header in the same way as a View, and gives an empty View the size of its header.
  const Block last = std::exchange(last_block_, {});
  const Block room = block >= last.begin && block < last.end ? last : measured_block(block);
  if (block + header_bytes + bytes > room.end) {
    if (bytes != header_bytes) {
      return nullptr;
    }
    bytes = 0;
  }
  const auto region = std::make_shared<Region>();
  region->label = label;
  region->low = block;
  region->begin = block + header_bytes;
  region->end = region->rounded_end = region->begin + bytes;
  region->high = room.margin_end;
  region->spoil(poison);
  add(region);
  unconfirmed_.push_back(block);
  return region.get();
}

void Regions::drop_impostors() {
  for (const Address low : std::exchange(unconfirmed_, {})) {
    const auto found = by_low_.find(low);
    // A header is a pointer, and then the label, which may be cut short.
    if (found != by_low_.end() && std::strncmp(bytes_at(low + sizeof(void*)), found->second->label.c_str(), 64) != 0) {
      by_low_.erase(found);
    }
  }
}

std::shared_ptr<Region> Regions::last_from(Address address) const {
  const auto after = by_low_.upper_bound(address);
  return after == by_low_.begin() ? nullptr : std::prev(after)->second;
}

std::shared_ptr<Region> Regions::holding(Address address, std::size_t bytes) const {
  auto region = last_from(address);
  return region != nullptr && address + bytes > region->begin && address < region->end ? region : nullptr;
}

u64 Regions::forbidden_bytes(Address line) const {
  u64 mask = 0;
  for (auto region = last_from(line + line_bytes - 1); region != nullptr && region->high > line;
       region = last_from(region->low - 1)) {
    mask |= bytes_within(line, region->low, region->begin) | bytes_within(line, region->end, region->high);
  }
  return mask;
}

}  // namespace tessel::detail::check
