// Where the rows for each rank lie in a buffer.
#pragma once

#include <tessel/detail/core/bits.hpp>
#include <vector>

namespace tessel::detail::mpi {

/// A rank has [begin, begin + count).
struct Peer {
  int rank;
  i64 begin;
  i64 count;
};

/// Only those that have rows, in order of rank.
class Peers {
 public:
  /// They lie one after another, unless told where they begin.
  void add(int rank, i64 count) { add(rank, total_, count); }
  void add(int rank, i64 begin, i64 count) {
    if (count > 0) {
      each_.push_back({rank, begin, count});
      total_ += count;
    }
  }

  [[nodiscard]] const std::vector<Peer>& each() const { return each_; }
  [[nodiscard]] i64 total() const { return total_; }

 private:
  std::vector<Peer> each_;
  i64 total_ = 0;
};

/// For all ranks: rank r has [begins[r], begins[r] + counts[r]).
struct Parts {
  std::vector<i64> begins;
  std::vector<i64> counts;

  /// One after another, from row 0.
  static Parts packed(std::vector<i64> counts);
  /// Rank r has [cuts[r], cuts[r + 1]).
  static Parts between(const std::vector<i64>& cuts);

  [[nodiscard]] i64 total() const;
  [[nodiscard]] Peers peers() const;
};

}  // namespace tessel::detail::mpi
