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

/// A warp turns a record for each lane around in scratch, so that it reads and writes whole lines on both sides. It
/// packs if it has no `order`.
struct MoveRecords {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 5;

  struct Scratch {
    u64 words[threads][record_slots + 1];
  };

  Slot slots[record_slots];
  /// A record has 2^shift slots.
  int shift;
  u64* records;
  i64 rows;
  const u32* order;
  const int* skip;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (*skip != 0) {
      return;
    }
    const auto own = scratch.words + team.warp() * team.lanes();
    for (i64 first = team.launch_rank() - team.lane(); first < rows; first += team.launch_size()) {
      const int count = static_cast<int>(min<i64>(team.lanes(), rows - first));
      u64 words[record_slots] = {};
      if (order == nullptr) {
        by_columns(team, count, [&](int slot) { words[slot] = slots[slot].read(first + team.lane()); });
        by_columns(team, count, [&](int slot) { own[team.lane()][slot] = words[slot]; });
      } else {
        by_records(team, count, [&](int item, int row, int slot) { words[item] = record(order[first + row])[slot]; });
        by_records(team, count, [&](int item, int row, int slot) { own[row][slot] = words[item]; });
      }
      team.sync_lanes();  // the records are staged before other lanes read them
      if (order == nullptr) {
        by_records(team, count, [&](int /*item*/, int row, int slot) { record(first + row)[slot] = own[row][slot]; });
      } else {
        by_columns(team, count, [&](int slot) { slots[slot].write(first + team.lane(), own[team.lane()][slot]); });
      }
      team.sync_lanes();  // and they are read before the next replace them
    }
  }

  TESSEL_FUNCTION u64* record(i64 row) const { return records + (row << shift); }

  /// A lane takes each slot of its own row.
  template <class Team, class Visit>
  TESSEL_FUNCTION static void by_columns(const Team& team, int count, const Visit& visit) {
    TESSEL_UNROLL
    for (int slot = 0; slot < record_slots; ++slot) {
      if (team.lane() < count) {
        visit(slot);
      }
    }
  }

  /// Neighbouring lanes take the slots of one record.
  template <class Team, class Visit>
  TESSEL_FUNCTION void by_records(const Team& team, int count, const Visit& visit) const {
    TESSEL_UNROLL
    for (int item = 0; item < record_slots; ++item) {
      if (const int row = (item * team.lanes() + team.lane()) >> shift; row < count) {
        visit(item, row, team.lane() & ((1 << shift) - 1));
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
  void gather(const Exec& exec, void* memory, i64 rows, const u32* order, const int* skip) const {
    const std::vector<Slot> from = slots_of(&Slab::from);
    const std::vector<Slot> to = slots_of(&Slab::to);
    for (std::size_t first = 0; first < from.size(); first += record_slots) {
      const i64 count = min<i64>(record_slots, from.size() - first);
      MoveRecords kernel{{}, shift_for(count), static_cast<u64*>(memory), rows, nullptr, skip};
      const i64 teams = striding_teams<MoveRecords>(exec, rows);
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
