// One CPU thread's private histogram.
#pragma once

#include <algorithm>
#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/histogram/tuning.hpp>

namespace tessel::detail::histogram {

/// Consecutive samples go to different copies of a small table, so that equal ones do not wait for each other's store.
class SlotTable {
 public:
  /// How many samples `add_group` takes.
  static constexpr int group = 4;

  static i64 words(i64 slots) { return slots * copies_for(slots); }

  /// Clears `memory`, which has words(slots).
  SlotTable(u32* memory, i64 slots) : copies_(copies_for(slots)) {
    std::fill_n(memory, words(slots), 0);
    for (int i = 0; i < group; ++i) {
      copy_[i] = memory + i % copies_ * slots;
    }
  }

  /// The part that starts at a slot.
  [[nodiscard]] SlotTable from(i64 slot) const {
    SlotTable part = *this;
    for (u32*& copy : part.copy_) {
      copy += slot;
    }
    return part;
  }

  void add(u32 slot) const { ++copy_[0][slot]; }

  /// Only the low 32 bits of a Slot count.
  template <class Slot>
  void add_group(const Slot* slots) const {
    // All are read before any store, which the compiler would have to assume changes them.
    const u32 read[group] = {static_cast<u32>(slots[0]), static_cast<u32>(slots[1]), static_cast<u32>(slots[2]),
                             static_cast<u32>(slots[3])};
    for (int i = 0; i < group; ++i) {
      ++copy_[i][read[i]];
    }
  }

  template <class Slot>
  void add_all(const Slot* slots, i64 size) const {
    const SlotTable table = *this;
    const i64 grouped = size - size % group;
    for (i64 i = 0; i < grouped; i += group) {
      table.add_group(slots + i);
    }
    for (i64 i = grouped; i < size; ++i) {
      table.add(static_cast<u32>(slots[i]));
    }
  }

  /// Adds slot_of(i) for each i below `size`.
  template <class SlotOf>
  void add_each(i64 size, const SlotOf slot_of) const {
    const SlotTable table = *this;
    i64 i = 0;
    for (; i + group <= size; i += group) {
      const decltype(slot_of(i)) slots[] = {slot_of(i), slot_of(i + 1), slot_of(i + 2), slot_of(i + 3)};
      table.add_group(slots);
    }
    for (; i < size; ++i) {
      table.add(static_cast<u32>(slot_of(i)));
    }
  }

  /// Adds the copies up in the first, and returns that.
  [[nodiscard]] u32* join(i64 slots) const {
    for (int i = 1; i < copies_; ++i) {
      std::transform(copy_[0], copy_[0] + slots, copy_[i], copy_[0], [](u32 a, u32 b) { return a + b; });
    }
    return copy_[0];
  }

 private:
  static int copies_for(i64 slots) {
    int copies = group;
    while (copies > 1 && copies * slots > tuning::cpu::max_copied_words) {
      copies /= 2;
    }
    return copies;
  }

  int copies_;
  u32* copy_[group] = {};
};

}  // namespace tessel::detail::histogram
