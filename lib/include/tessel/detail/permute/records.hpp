// Gathers narrow columns from far apart, on a GPU. Each random read fetches 64 bytes, of which a column uses 8 or
// fewer. So the columns are first packed into records of that size, in order, and then each record is read once.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/permute/slabs.hpp>
#include <tessel/detail/permute/tuning.hpp>

namespace tessel::detail::permute {

/// A word of each row, or none if `data` is null.
struct Column {
  char* data = nullptr;
  i64 stride = 0;

  template <class Word>
  TESSEL_FUNCTION Word& at(i64 row) const {
    return *reinterpret_cast<Word*>(data + row * stride);
  }
};

/// What 8 bytes of a record hold: one word, or up to two of 4 bytes.
struct Slot {
  Column low;
  Column high;
  bool is_whole = false;

  TESSEL_FUNCTION u64 read(i64 row) const {
    if (is_whole) {
      return low.at<u64>(row);
    }
    return (low.data != nullptr ? low.at<u32>(row) : 0) | (high.data != nullptr ? u64{high.at<u32>(row)} << 32 : 0);
  }

  TESSEL_FUNCTION void write(i64 row, u64 word) const {
    if (is_whole) {
      low.at<u64>(row) = word;
    } else if (low.data != nullptr) {
      low.at<u32>(row) = static_cast<u32>(word);
      if (high.data != nullptr) {
        high.at<u32>(row) = static_cast<u32>(word >> 32);
      }
    }
  }
};

inline constexpr int record_slots = tuning::record_bytes / sizeof(u64);

/// Neighbouring lanes take the slots of one record. It packs if it has no `order`.
struct MoveRecords {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 4;
  static constexpr int items = tuning::records_in_flight;
  using Scratch = NoScratch;

  Slot slots[record_slots];
  /// A record has 2^shift slots.
  int shift;
  u64* records;
  i64 rows;
  const u32* order;
  const int* skip;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    if (*skip != 0) {
      return;
    }
    const int own = team.rank() & ((1 << shift) - 1);
    const Slot slot = slots[own];
    const auto record = [&](i64 row) -> u64& { return records[(row << shift) + own]; };
    if (order == nullptr) {
      move(
          team, [&](i64 row) { return slot.read(row); }, [&](i64 row, u64 word) { record(row) = word; });
    } else {
      move(
          team, [&](i64 row) { return record(order[row]); }, [&](i64 row, u64 word) { slot.write(row, word); });
    }
  }

  template <class Team, class Read, class Write>
  TESSEL_FUNCTION void move(const Team& team, const Read& read, const Write& write) const {
    const int step = threads >> shift;
    for (i64 first = i64{team.index()} * items * step + (team.rank() >> shift); first < rows;
         first += i64{team.count()} * items * step) {
      u64 words[items];
      TESSEL_UNROLL
      for (int item = 0; item < items; ++item) {
        words[item] = read(first + item * step < rows ? first + item * step : first);
      }
      TESSEL_UNROLL
      for (int item = 0; item < items; ++item) {
        if (first + item * step < rows) {
          write(first + item * step, words[item]);
        }
      }
    }
  }
};

/// Parts slabs into those that gain from records, and the others.
class Records {
 public:
  explicit Records(const Slabs& slabs) {
    for (const Slab& slab : slabs) {
      const bool gains = slab.word_bytes >= 4 && !(slab.by_rows() && slab.row_bytes() >= tuning::sector_bytes);
      (gains ? narrow_ : others_).push_back(slab);
      narrow_bytes_ += gains ? slab.row_bytes() : 0;
    }
  }

  [[nodiscard]] const Slabs& narrow() const { return narrow_; }
  [[nodiscard]] const Slabs& others() const { return others_; }

  /// Of a row, in the narrow slabs; 0 if they are too few to gain.
  [[nodiscard]] i64 row_bytes() const { return slot_count() >= tuning::least_record_slots ? narrow_bytes_ : 0; }
  [[nodiscard]] std::size_t workspace_bytes(i64 rows) const { return rows * sizeof(u64) << shift_for(slot_count()); }

  /// Gathers the narrow slabs, which may be in place, unless *skip is set. Wide rows take several records in turn.
  template <class Exec>
  void gather(const Exec& exec, u64* memory, i64 rows, const u32* order, const int* skip) const {
    const std::vector<Slot> from = slots_of(&Slab::from);
    const std::vector<Slot> to = slots_of(&Slab::to);
    for (std::size_t first = 0; first < from.size(); first += record_slots) {
      const i64 count = min<i64>(record_slots, from.size() - first);
      MoveRecords kernel{{}, shift_for(count), memory, rows, nullptr, skip};
      const i64 teams = striding_teams<MoveRecords>(exec, rows << kernel.shift, MoveRecords::items);
      std::copy_n(&from[first], count, kernel.slots);
      launch_gpu(exec, "tessel::permute::pack", teams, kernel);
      std::copy_n(&to[first], count, kernel.slots);
      kernel.order = order;
      launch_gpu(exec, "tessel::permute::unpack", teams, kernel);
    }
  }

 private:
  [[nodiscard]] i64 slot_count() const { return ceil_div(narrow_bytes_, sizeof(u64)); }
  static int shift_for(i64 slots) { return ceil_log2(min<i64>(slots, record_slots)); }

  [[nodiscard]] std::vector<Slot> slots_of(WordGrid Slab::*side) const {
    std::vector<Slot> slots;
    std::vector<Column> halves;
    for (const Slab& slab : narrow_) {
      const WordGrid& grid = slab.*side;
      for (i64 byte = 0; byte < slab.row_bytes(); byte += min(slab.word_bytes, 8)) {
        const Column column{grid.from_column(byte / slab.word_bytes).data + byte % slab.word_bytes, grid.row_stride};
        slab.word_bytes == 4 ? halves.push_back(column) : slots.push_back({column, {}, true});
      }
    }
    for (std::size_t i = 0; i < halves.size(); i += 2) {
      slots.push_back({halves[i], i + 1 < halves.size() ? halves[i + 1] : Column(), false});
    }
    return slots;
  }

  Slabs narrow_;
  Slabs others_;
  i64 narrow_bytes_ = 0;
};

}  // namespace tessel::detail::permute
