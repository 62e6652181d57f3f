// Puts the rows that stay, and those that have arrived, in their places.
#include <algorithm>

#include "mpi/migration.hpp"

namespace tessel::detail::mpi {
namespace {

/// Moves the rows that stay to their place among the arrivals, which no other row has yet taken. An array that is
/// overwritten goes through the workspace.
class StayingRows {
 public:
  StayingRows(const Census& census, const Payload& payload) : census_(census), payload_(payload) {
    for (const Peer& peer : census.received.each()) {
      first_ += peer.rank < static_cast<int>(census.destinations.own) ? peer.count : 0;
    }
    for (std::size_t i = 0; i < payload.sources.size(); ++i) {
      for (std::size_t j = 0; j < payload.targets.size(); ++j) {
        crosses_ = crosses_ || (i != j && payload.sources[i].memory.overlaps(payload.targets[j].memory));
      }
    }
    for (std::size_t i = 0; i < payload.sources.size(); ++i) {
      if (census.staying() > 0 && !is_in_place(i)) {
        (crosses_ || payload.sources[i].memory.overlaps(payload.targets[i].memory) ? buffered_ : direct_).push_back(i);
      }
    }
  }

  /// The arrivals from lower ranks come before them.
  [[nodiscard]] i64 first() const { return first_; }
  [[nodiscard]] i64 listed() const { return census_.leaving > 0 ? census_.staying() : 0; }

  /// The widest array, or all if one is overwritten by another.
  [[nodiscard]] i64 buffer_bytes() const {
    i64 bytes = 0;
    for (const std::size_t i : buffered_) {
      bytes = crosses_ ? bytes + bytes_of(i) : max(bytes, bytes_of(i));
    }
    return bytes;
  }

  void move(Device& device, const AnyIntegers& list, char* buffer) const {
    const AnyIntegers order = listed() > 0 ? list : AnyIntegers{};
    if (listed() > 0) {
      device.list({census_.destinations, census_.destinations.own, true}, census_.rows, list, listed());
    }
    RowCopy across(device, census_.staying(), order);
    for (const std::size_t i : direct_) {
      across.add(payload_.sources[i].array, target(i));
    }
    across.finish();
    const std::size_t together = crosses_ ? buffered_.size() : 1;
    for (std::size_t group = 0; group < buffered_.size(); group += together) {
      for (const bool back : {false, true}) {
        RowCopy copy(device, census_.staying(), back ? AnyIntegers{} : order);
        char* memory = buffer;
        for (std::size_t k = group; k < group + together; memory += bytes_of(buffered_[k++])) {
          const std::size_t i = buffered_[k];
          back ? copy.add(packed(i, memory), target(i)) : copy.add(payload_.sources[i].array, packed(i, memory));
        }
        copy.finish();
      }
    }
  }

 private:
  [[nodiscard]] bool is_in_place(std::size_t i) const {
    const RowArray& from = payload_.sources[i].array;
    const RowArray to = target(i);
    return census_.leaving == 0 && from.data == to.data &&
           std::equal(from.strides, from.strides + from.rank, to.strides);
  }

  [[nodiscard]] RowArray target(std::size_t i) const { return rows_from(payload_.targets[i].array, first_); }

  [[nodiscard]] i64 bytes_of(std::size_t i) const {
    constexpr i64 alignment = sizeof(permute::Word128);
    return ceil_div(census_.staying() * payload_.sources[i].array.row_bytes(), alignment) * alignment;
  }

  /// With no gaps, and with the first or the last index fastest, as the target has it.
  [[nodiscard]] RowArray packed(std::size_t i, char* memory) const {
    RowArray array = payload_.targets[i].array;
    const bool is_left = array.strides[0] < array.strides[array.rank - 1];
    array.data = memory;
    array.extents[0] = census_.staying();
    i64 stride = array.element_bytes;
    for (int step = 0; step < array.rank; ++step) {
      const int d = is_left ? step : array.rank - 1 - step;
      array.strides[d] = stride;
      stride *= array.extents[d];
    }
    return array;
  }

  const Census& census_;
  const Payload& payload_;
  i64 first_ = 0;
  bool crosses_ = false;
  std::vector<std::size_t> direct_;
  std::vector<std::size_t> buffered_;
};

Census census_for(Collective& call, Device& device, const NamedIntegers& ranks, const Payload& payload) {
  call.attempt([&] { require_rows(call.function(), payload.sources, ranks.count, "ranks has "); });
  return {call, device, ranks};
}

/// Row to[k] of each target takes row from[k] of source(i), its array's source.
template <class Source>
void fill_gaps(Device& device, const Payload& payload, i64 n, const Source& source, const AnyIntegers& from,
               const AnyIntegers& to) {
  Moves moves;
  for (std::size_t i = 0; i < payload.targets.size() && n > 0; ++i) {
    const RowArray rows = source(i);
    const RowArray& target = payload.targets[i].array;
    append_moves(moves, rows, {from, 1, {rows.strides[0]}}, target, {to, 1, {target.strides[0]}});
  }
  device.run(moves, n);
}

}  // namespace

i64 count_across(Collective& call, Device& device, const NamedIntegers& ranks) {
  return Census(call, device, ranks).final_rows();
}

i64 migrate_across(Collective& call, Device& device, Sorter& rank_sorter, const NamedIntegers& ranks,
                   const Payload& payload) {
  const Census census = census_for(call, device, ranks, payload);
  const StayingRows staying(census, payload);
  const Migration migration(call, device, rank_sorter, census, payload, max(census.leaving, staying.listed()),
                            staying.buffer_bytes());
  staying.move(device, migration.list(), migration.spare());
  const i64 lower = staying.first();
  migration.records().unpack(device, migration.arrivals(0), lower);
  migration.records().unpack(device, migration.arrivals(lower), census.received.total() - lower, {},
                             lower + census.staying());
  device.fence();
  return census.final_rows();
}

// Arrivals take the first gaps, and then go to the end. Gaps that are left take the rows that lie past the new end.
i64 migrate_unordered_across(Collective& call, Device& device, Sorter& rank_sorter, const NamedIntegers& ranks,
                             const Payload& payload) {
  const Census census = census_for(call, device, ranks, payload);
  const i64 end = census.final_rows();
  const i64 most_stranded = std::clamp<i64>(census.rows - end, 0, min(end, census.staying()));
  Migration migration(call, device, rank_sorter, census, payload, census.leaving + most_stranded, 0);
  migration.list_leavers();
  const AnyIntegers stranded = migration.list(census.leaving);
  const KeyTest stays_past_the_end{census.destinations, census.destinations.own, true, end};
  const i64 moved = most_stranded > 0 ? device.list(stays_past_the_end, census.rows - end, stranded, most_stranded) : 0;

  const i64 filling = min(census.leaving, census.received.total());
  const auto arrivals = [&](std::size_t i) { return migration.records().field(i, migration.arrivals(0), filling); };
  const auto past_the_end = [&](std::size_t i) { return rows_from(payload.sources[i].array, end); };
  fill_gaps(device, payload, filling, arrivals, {}, migration.list());
  fill_gaps(device, payload, moved, past_the_end, stranded, migration.list(filling));
  migration.records().unpack(device, migration.arrivals(filling), census.received.total() - filling, {}, census.rows);
  device.fence();
  return end;
}

}  // namespace tessel::detail::mpi
