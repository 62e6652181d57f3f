// What migrate and migrate_unordered share: the rows that leave are counted, packed by rank, and exchanged once.
#pragma once

#include "mpi/arena.hpp"
#include "mpi/network.hpp"
#include "mpi/records.hpp"

namespace tessel::detail::mpi {

/// How many rows go where, and come from where. Making it is collective, and starts with the call's `agree`.
struct Census {
  Census(Collective& call, Device& device, const NamedIntegers& ranks);

  [[nodiscard]] i64 staying() const { return rows - leaving; }
  [[nodiscard]] i64 final_rows() const { return staying() + received.total(); }

  Destinations destinations;
  i64 rows;
  /// With those that are dropped.
  i64 leaving = 0;
  /// Other ranks alone.
  Peers sent;
  Peers received;
};

class Migration {
 public:
  /// Collective. When it has been made, the arrivals lie in the workspace, and nothing else has been written. The
  /// workspace also has room for `listed` numbers of rows, which is at least the leavers, and for `spare_bytes`.
  Migration(Collective& call, Device& device, Sorter& rank_sorter, const Census& census, const Payload& payload,
            i64 listed, i64 spare_bytes);

  [[nodiscard]] const Records& records() const { return records_; }
  /// The records from this one on.
  [[nodiscard]] char* arrivals(i64 first) const { return incoming_.data() + first * records_.bytes(); }
  [[nodiscard]] char* spare() const { return outgoing_.data(); }

  /// The list from this place on.
  [[nodiscard]] AnyIntegers list(i64 first = 0) const {
    return {list_.data() + first * number_bytes_, 1, number_bytes_, false};
  }
  /// Fills it with the rows that leave, in ascending order.
  void list_leavers();

 private:
  void pack(Sorter& rank_sorter);

  Device& device_;
  const Census& census_;
  Records records_;
  int number_bytes_;
  bool has_leavers_ = false;
  Arena arena_;
  Arena::Buffer list_;
  Arena::Buffer incoming_;
  Arena::Buffer outgoing_;
};

}  // namespace tessel::detail::mpi
