// What one launch has done to each byte that it touched.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory_resource>
#include <unordered_map>
#include <vector>

#include "check/ordering.hpp"
#include "check/regions.hpp"

namespace tessel::detail::check {

enum class Access { write, read, atomic_write, atomic_read };

inline bool is_atomic(Access access) { return access == Access::atomic_write || access == Access::atomic_read; }
inline bool is_write(Access access) { return access == Access::write || access == Access::atomic_write; }

/// A line is cut into equal cells, as small as its narrowest access. A cell has the last plain write, and two of each
/// other kind of access since. The two are as far apart as any were, so that an access which barriers do not put after
/// them all is not put after these two.
struct Line {
  Region* region = nullptr;
  u64* written = nullptr;  // in the region; null if all of the line is
  u64 forbidden = 0;
  int cell_shift = 3;
  Stamp* stamps[4] = {};  // by Access, each made on first use

  [[nodiscard]] Stamp* of(Access access) const { return stamps[static_cast<int>(access)]; }
  [[nodiscard]] bool was_written() const { return of(Access::write) != nullptr || of(Access::atomic_write) != nullptr; }
};

class Shadow {
 public:
  explicit Shadow(const Ordering& ordering) : ordering_(ordering) {}

  /// Null if the line at this address has not been touched.
  Line* find(Address address) {
    Recent& recent = recent_[address / line_bytes % recent_.size()];
    if (recent.address != address) {
      const auto found = lines_.find(address);
      if (found == lines_.end()) {
        return nullptr;
      }
      recent = {address, &found->second};
    }
    return recent.line;
  }

  Line& add(Address address) { return lines_[address]; }

  template <class Visit>
  void for_each_line(const Visit& visit) const {
    for (const auto& [address, line] : lines_) {
      visit(address, line);
    }
  }

  /// The mask of the bytes that have been written.
  static u64 stored_bytes(const Line& line) {
    u64 mask = 0;
    for (const Access access : {Access::write, Access::atomic_write}) {
      for (u32 cell = 0; line.of(access) != nullptr && cell < line_bytes >> line.cell_shift; ++cell) {
        if (line.of(access)[cell * kept(access)].time != 0) {
          mask |= bytes_within(0, cell << line.cell_shift, (cell + 1) << line.cell_shift);
        }
      }
    }
    return mask;
  }

  static void forget_accesses(Line& line) {
    for (const Access access : all) {
      std::fill_n(line.of(access), line.of(access) != nullptr ? stamp_count(access, line.cell_shift) : 0, Stamp{});
    }
  }

  /// Records an access to `bytes` of a line from `offset` on. Calls races(earlier, its access, offset) for each record
  /// that conflicts with it.
  template <class Races>
  void record(Line& line, u32 offset, u32 bytes, Access access, const Ordering::Thread& thread, const Stamp& stamp,
              const Races& races) {
    if (const int shift = __builtin_ctz(offset | bytes); shift < line.cell_shift) {
      split(line, shift);
    }
    Stamp*& own = line.stamps[static_cast<int>(access)];
    if (own == nullptr) {
      own = new_stamps(access, line.cell_shift);
    }
    for (u32 cell = offset >> line.cell_shift; cell < (offset + bytes) >> line.cell_shift; ++cell) {
      for (const Access other : all) {
        if (line.of(other) == nullptr || !conflict(access, other)) {
          continue;
        }
        for (Stamp* earlier = line.of(other) + cell * kept(other); earlier < line.of(other) + (cell + 1) * kept(other);
             ++earlier) {
          if (!ordering_.comes_before(*earlier, thread, is_atomic(access))) {
            races(*earlier, other, cell << line.cell_shift);
          }
          if (access == Access::write) {
            *earlier = {};
          }
        }
      }
      keep(own + cell * kept(access), access, thread, stamp);
    }
  }

 private:
  static constexpr Access all[] = {Access::write, Access::read, Access::atomic_write, Access::atomic_read};

  struct Recent {
    Address address = 1;
    Line* line = nullptr;
  };

  static bool conflict(Access a, Access b) { return (is_write(a) || is_write(b)) && !(is_atomic(a) && is_atomic(b)); }
  static u32 kept(Access access) { return access == Access::write ? 1 : 2; }
  static std::size_t stamp_count(Access access, int cell_shift) { return (line_bytes >> cell_shift) * kept(access); }

  void keep(Stamp* cell, Access access, const Ordering::Thread& thread, const Stamp& stamp) const {
    if (access == Access::write || ordering_.comes_before(cell[0], thread, false)) {
      cell[0] = stamp;
    } else if (ordering_.comes_before(cell[1], thread, false) ||
               ordering_.distance(cell[0], stamp) >= ordering_.distance(cell[0], cell[1])) {
      cell[1] = stamp;
    }
  }

  Stamp* new_stamps(Access access, int cell_shift) {
    const std::size_t count = stamp_count(access, cell_shift);
    auto* const stamps = static_cast<Stamp*>(arena_.allocate(count * sizeof(Stamp), alignof(Stamp)));
    std::uninitialized_fill_n(stamps, count, Stamp{});
    return stamps;
  }

  void split(Line& line, int cell_shift) {
    for (const Access access : all) {
      if (const Stamp* const old = line.of(access); old != nullptr) {
        Stamp* const fresh = line.stamps[static_cast<int>(access)] = new_stamps(access, cell_shift);
        for (u32 cell = 0; cell < line_bytes >> cell_shift; ++cell) {
          std::copy_n(old + (cell >> (line.cell_shift - cell_shift)) * kept(access), kept(access),
                      fresh + cell * kept(access));
        }
      }
    }
    line.cell_shift = cell_shift;
  }

  const Ordering& ordering_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<Address, Line> lines_{&arena_};
  std::vector<Recent> recent_ = std::vector<Recent>(4096);
};

}  // namespace tessel::detail::check
