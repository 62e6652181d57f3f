// The narrow radix sort: all teams split the large pieces together, then each takes small pieces and finishes them.
#include <algorithm>
#include <tessel/core/layout.hpp>
#include <tessel/sort/job.hpp>
#include <tessel/sort/narrow_segments.hpp>
#include <tessel/sort/tuning.hpp>

#include "sort/piece_sorter.hpp"
#include "sort/rows.hpp"
#include "sort/split.hpp"

namespace tessel::detail {
namespace {

template <class Order, class Value>
class NarrowSort {
  using Key = typename Order::Bits;
  using Sorter = PieceSorter<Order, Value>;
  // One size for every launch, so that Kokkos allocates scratch once.
  static constexpr std::size_t scratch_bytes = sizeof(typename Sorter::Scratch);

 public:
  NarrowSort(NarrowTeams& teams, const SortJob<Order, Value>& job)
      : teams_(teams), job_(job), buffers_{job.rows, job.rows, copy_for<Key, Value>(job.n)} {
    const int sharing = teams_for(job.n);
    const i64 spare_rows = job.n > Sorter::cached_rows ? job.n : 0;
    shared_above_ =
        sharing == 1 ? job.n : larger(Sorter::cached_rows, job.n / sharing / sort_tuning::narrow::pieces_per_team);

    BlockLayout layout;
    const auto key_copy = layout.add<Key>(job.argsort ? job.n : 0);
    const auto keys = layout.add<Key>(spare_rows);
    const auto values = layout.add<Value>(has_values<Value> ? spare_rows : 0);
    const auto tables = layout.add<BucketTable>(job.n > shared_above_ ? shares_for(job.n) : 0);
    void* const block = teams.workspace(layout.bytes());
    buffers_.spare = {{keys.in(block)}, {values.in(block)}};
    tables_ = tables.in(block);
    if (job.argsort) {
      buffers_.home.keys = {key_copy.in(block)};
    }
  }

  void run() const {
    if constexpr (has_values<Value>) {
      if (job_.argsort) {
        number_rows();
      }
    }
    const auto alone = [this](i64 begin, i64 size, void* scratch) { finish({begin, size, /*at_home=*/true}, scratch); };
    const auto together = [this](i64 begin, i64 size) { split_together({begin, size, /*at_home=*/true}); };
    if (job_.segments != nullptr) {
      for_each_segment(teams_, *job_.segments, shared_above_, scratch_bytes, alone, together);
    } else if (job_.n > shared_above_) {
      together(0, job_.n);
    } else {
      teams_.run("tessel::sort::finish", 1, scratch_bytes,
                 [&](int /*team*/, void* scratch) { alone(0, job_.n, scratch); });
    }
  }

 private:
  [[nodiscard]] int teams_for(i64 rows) const {
    return teams_.teams_for(rows, sort_tuning::narrow::least_rows_per_team);
  }

  /// Large pieces are cut into more shares than there are teams, so that a slow core holds up no other.
  [[nodiscard]] int shares_for(i64 rows) const {
    const int teams = teams_for(rows);
    return teams * static_cast<int>(std::clamp<i64>(rows / teams / sort_tuning::narrow::rows_per_extra_share, 1,
                                                    sort_tuning::narrow::max_shares_per_team));
  }

  /// Calls body(index, share, scratch) for each share of so many rows.
  template <class Body>
  void in_shares(const char* label, i64 rows, const Body& body) const {
    const int shares = shares_for(rows);
    teams_.share(label, shares, scratch_bytes,
                 [&](i64 index, void* scratch) { body(index, Share(rows, static_cast<int>(index), shares), scratch); });
  }

  void finish(const Piece& piece, void* scratch) const { Sorter(job_.order, buffers_, scratch).sort(piece); }

  void number_rows() const {
    in_shares("tessel::sort::copy", job_.n, [&](i64 /*index*/, Share share, void* /*scratch*/) {
      copy_elements(job_.rows.keys.from(share.begin), buffers_.home.keys.from(share.begin), share.size);
      for (i64 i = share.begin; i < share.begin + share.size; ++i) {
        buffers_.home.values[i] = static_cast<Value>(i);
      }
    });
  }

  void split_together(const Piece& piece) const {  // NOLINT(misc-no-recursion): each level uses up key bits
    const Splitter<Order, Value> splitter(job_.order, buffers_, piece);
    const Digit digit = splitter.find_digit([&](Digit guess) {
      u64 differing = 0;
      in_shares("tessel::sort::count", piece.size, [&](i64 index, Share share, void* /*scratch*/) {
        __atomic_fetch_or(&differing, splitter.count(guess, share.begin, share.size, tables_[index]), __ATOMIC_RELAXED);
      });
      return static_cast<Key>(differing);
    });
    if (digit.bits == 0) {
      in_shares("tessel::sort::copy", piece.size, [&](i64 /*index*/, Share share, void* /*scratch*/) {
        buffers_.bring_home({piece.begin + share.begin, share.size, piece.at_home});
      });
      return;
    }

    const int shares = shares_for(piece.size);
    counts_to_starts(tables_, shares, digit);
    in_shares("tessel::sort::scatter", piece.size, [&](i64 index, Share share, void* scratch) {
      splitter.scatter(digit, share.begin, share.size, tables_[index],
                       static_cast<typename Sorter::Scratch*>(scratch)->split);
    });
    const BucketTable ends = tables_[shares - 1];  // copied, because the splits below reuse the tables

    teams_.share("tessel::sort::finish", digit.buckets(), scratch_bytes, [&](i64 bucket, void* scratch) {
      if (const Piece part = piece.part(ends, static_cast<int>(bucket)); part.size <= shared_above_) {
        finish(part, scratch);
      }
    });
    for (int bucket = 0; bucket < digit.buckets(); ++bucket) {
      if (const Piece part = piece.part(ends, bucket); part.size > shared_above_) {
        split_together(part);
      }
    }
  }

  NarrowTeams& teams_;
  const SortJob<Order, Value>& job_;
  Buffers<Key, Value> buffers_;
  i64 shared_above_ = 0;           // a larger piece is split by all teams
  BucketTable* tables_ = nullptr;  // one for each share
};

}  // namespace

template <class Order, class Value>
void narrow_sort(NarrowTeams& teams, const SortJob<Order, Value>& job) {
  const NarrowSort<Order, Value> sort(teams, job);
  if (!job.only_reserve) {
    sort.run();
  }
}

#define TESSEL_INSTANTIATE(Order)                                          \
  template void narrow_sort(NarrowTeams&, const SortJob<Order, NoValue>&); \
  template void narrow_sort(NarrowTeams&, const SortJob<Order, u8>&);      \
  template void narrow_sort(NarrowTeams&, const SortJob<Order, u16>&);     \
  template void narrow_sort(NarrowTeams&, const SortJob<Order, u32>&);     \
  template void narrow_sort(NarrowTeams&, const SortJob<Order, u64>&);
TESSEL_INSTANTIATE(IntegerOrder<u8>)
TESSEL_INSTANTIATE(IntegerOrder<u16>)
TESSEL_INSTANTIATE(IntegerOrder<u32>)
TESSEL_INSTANTIATE(IntegerOrder<u64>)
TESSEL_INSTANTIATE(FloatOrder<u32>)
TESSEL_INSTANTIATE(FloatOrder<u64>)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail
