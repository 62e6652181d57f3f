// What one launch has done to each byte that it touched.
#pragma once

#include <algorithm>
#include <array>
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
  /// While nothing has written the line: the bytes whose further readers need no record.
  u64 quiet = 0;
  int cell_shift = 3;
  Stamp* stamps[4] = {};  // by Access, each made on first use

  [[nodiscard]] Stamp* of(Access access) const { return stamps[static_cast<int>(access)]; }
  [[nodiscard]] bool was_written() const { return of(Access::write) != nullptr || of(Access::atomic_write) != nullptr; }
};

class Shadow {
 public:
  explicit Shadow(const Ordering& ordering) : ordering_(ordering) {}

  /// Null if the line at this address has not been touched.
  Line* find(Address address) { return slot_of(address); }

  Line& add(Address address) { return *(slot_of(address) = new (arena_.allocate(sizeof(Line), alignof(Line))) Line); }

  /// Whether two teams have read these bytes of a line that nothing has written. Any store then races with one of them.
  [[nodiscard]] bool has_far_readers(const Line& line, u32 offset, u32 bytes) const {
    bool far = !line.was_written();
    for (u32 cell = offset >> line.cell_shift; far && cell < (offset + bytes) >> line.cell_shift; ++cell) {
      const Stamp* const readers = line.of(Access::read) + cell * kept(Access::read);
      far = readers[1].time != 0 && ordering_.distance(readers[0], readers[1]) == 2;
    }
    return far;
  }

  template <class Visit>
  void for_each_line(const Visit& visit) const {
    for (const auto& [number, page] : pages_) {
      for (std::size_t i = 0; i < page.size(); ++i) {
        if (page[i] != nullptr) {
          visit(number * page_bytes + i * line_bytes, *page[i]);
        }
      }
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

  using Page = std::array<Line*, 16>;
  static constexpr Address page_bytes = Page().size() * line_bytes;

  struct Recent {
    Address number = ~Address{0};
    Page* page = nullptr;
  };

  Line*& slot_of(Address address) {
    Recent& recent = recent_[address / page_bytes % recent_.size()];
    if (recent.number != address / page_bytes) {
      recent = {address / page_bytes, &pages_[address / page_bytes]};
    }
    return (*recent.page)[address % page_bytes / line_bytes];
  }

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
  std::pmr::unordered_map<Address, Page> pages_{&arena_};
  std::array<Recent, 2048> recent_{};
};

}  // namespace tessel::detail::check
