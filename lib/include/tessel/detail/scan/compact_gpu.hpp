// Stable selection in a single pass, as in CUB's DeviceSelect.
//
// A team takes a tile from a ticket, tests its rows, lists those that pass (team/tile_list.hpp), and looks back for how
// many came before (team/tile_chain.hpp). Meanwhile one column of them waits in scratch. Others are gathered
// afterwards.
//
// In place, the tests are stored first. A team then takes one column of a tile, and says when that is in scratch. It
// writes once the tiles that it overwrites have said so.
#pragma once

#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/permute/move_tile.hpp>
#include <tessel/detail/scan/tuning.hpp>
#include <tessel/detail/team/tally.hpp>
#include <tessel/detail/team/tile_chain.hpp>
#include <tessel/detail/team/tile_list.hpp>
#include <utility>
#include <vector>

namespace tessel::detail::scan {

template <class Test>
struct TestedFlags {
  Test test;

  template <class Team>
  TESSEL_FUNCTION u32 of(const Team& team, i64 tile, i64 n) const {
    return TileList::flags_of(team, TileList::valid(tile, n), [&](int i) { return test(tile * TileList::size + i); });
  }
};

struct StoredFlags {
  u16* flags;

  template <class Team>
  TESSEL_FUNCTION u16& of(const Team& team, i64 tile, i64 /*n*/) const {
    return flags[tile * TileList::threads + team.rank()];
  }
};

/// It starts at the last tile, which leaves in the cache the rows that the next kernel takes first. It also clears that
/// kernel's words.
template <class Test>
struct StoreFlags {
  static constexpr int threads = TileList::threads;
  static constexpr int teams_per_sm = 4;
  using Scratch = NoScratch;

  TestedFlags<Test> tested;
  StoredFlags stored;
  i64 n;
  u64* words;
  i64 cleared;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    const i64 tile = team.count() - 1 - team.index();
    stored.of(team, tile, n) = static_cast<u16>(tested.of(team, tile, n));
    for (i64 i = team.launch_rank(); i < cleared; i += team.launch_size()) {
      words[i] = 0;
    }
  }
};

struct CompactScratch {
  using Chain = TileChain<i64, true>;
  u64 words[TileList::size];
  TileList list;
  Chain::Scratch chain;

  /// Takes the listed rows of a slab's first column, which has words of up to 8 bytes. A thread later reads only what
  /// it staged itself.
  template <class Team>
  TESSEL_FUNCTION void stage(const Team& team, const permute::Slab& slab, i64 first, int count) {
    constexpr int items = tuning::staged_in_flight;
    slab.with_word<8>([&](auto word) {
      using Word = decltype(word);
      TESSEL_UNROLL_BY(1)
      for (int k = team.rank(); k < count; k += items * Team::threads) {
        Word loaded[items];
        TESSEL_UNROLL
        for (int item = 0; item < items; ++item) {
          const int own = k + item * Team::threads;
          loaded[item] = own < count ? slab.from.at<Word>(first + list[own], 0) : Word{};
        }
        TESSEL_UNROLL
        for (int item = 0; item < items; ++item) {
          words[k + item * Team::threads] = loaded[item];
        }
      }
    });
  }

  template <class Team>
  TESSEL_FUNCTION void unstage(const Team& team, const permute::Slab& slab, i64 first, int count) const {
    slab.with_word<8>([&](auto word) {
      TESSEL_UNROLL_BY(4)
      for (int k = team.rank(); k < count; k += Team::threads) {
        slab.to.at<decltype(word)>(first + k, 0) = static_cast<decltype(word)>(words[k]);
      }
    });
  }
};

/// Writes the rows' numbers, if `indices` has data; and copies them, in `staged` if it has a word, and in `others`.
template <class Flags>
struct CopySelected {
  static constexpr int threads = TileList::threads;
  static constexpr int teams_per_sm = 5;
  using Scratch = CompactScratch;

  Flags flags;
  i64 n;
  Scratch::Chain chain;
  Tally tally;
  AnyIntegers indices;
  permute::Slab staged;
  permute::SlabList others;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const i64 tile = chain.take_ticket(team, scratch.chain);
    const i64 first = tile * TileList::size;
    const int count = scratch.list.fill(team, flags.of(team, tile, n), [&](int rows) { chain.publish(tile, rows); });
    scratch.stage(team, staged, first, count);
    const i64 before = chain.prefix(team, scratch.chain, tile, 0, count, Plus());
    if (team.rank() == 0 && first + TileList::size >= n) {
      tally.finish(before + count);
    }
    const int written = tally.room(before, count);
    scratch.unstage(team, staged, before, written);
    for (int k = team.rank(); indices.data != nullptr && k < written; k += threads) {
      indices.set(before + k, first + scratch.list[k]);
    }
    constexpr int batch = threads * permute::tuning::words_in_flight;
    for (int done = 0; others.count > 0 && done < written; done += batch) {
      const auto source = [&](int k) { return first + scratch.list[done + k]; };
      permute::TileMover<Team, decltype(source)>(team, source, min(batch, written - done), before + done).move(others);
    }
  }
};

/// Each column has a chain of its own. The columns of a tile take consecutive tickets, and so share their cache lines.
struct CompactInPlace {
  static constexpr int threads = TileList::threads;
  static constexpr int teams_per_sm = 4;
  using Scratch = CompactScratch;

  StoredFlags flags;
  i64 n;
  Scratch::Chain chains;
  /// A flag for each ticket, which starts as zero. One tile needs none.
  u64* is_staged;
  Tally tally;
  /// With no columns, one chain only counts.
  permute::SlabList list;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const u32 ticket = chains.take_ticket(team, scratch.chain);
    const auto columns = static_cast<u32>(max<i64>(list.columns, 1));
    const i64 tile = ticket / columns;
    const i64 first = tile * TileList::size;
    const Scratch::Chain chain = chains.of_chain(ticket % columns);
    const permute::Slab column = list.column(ticket % columns);
    const int count = scratch.list.fill(team, flags.of(team, tile, n), [&](int rows) { chain.publish(tile, rows); });
    scratch.stage(team, column, first, count);
    const i64 before = chain.prefix(team, scratch.chain, tile, 0, count, Plus());  // and all threads have staged
    if (team.rank() == 0 && ticket + 1 == static_cast<u32>(team.count())) {
      tally.finish(before + count);
    }
    if (is_staged != nullptr && team.warp() == 0) {
      if (team.lane() == 0) {
        device_fence();
        store_relaxed(is_staged + ticket, u64{1});
      }
    } else if (team.warp() == 1) {
      const i64 overwritten = before / TileList::size + team.lane();
      const bool waits = overwritten < tile && overwritten * TileList::size < before + count;
      await(team, waits ? is_staged + overwritten * columns + ticket % columns : nullptr);
    }
    team.barrier();                                           // the rows are read before they are overwritten
    if (before + count < first + TileList::valid(tile, n)) {  // or no row so far has moved
      scratch.unstage(team, column, before, count);
    }
  }

  /// The lanes poll together. One with no flag does not wait.
  template <class Team>
  TESSEL_FUNCTION static void await(const Team& team, const u64* flag) {
    while (team.ballot(flag != nullptr && load_acquire(flag) == 0) != 0) {
      team.pause();
    }
  }
};

template <class Exec>
class GpuSelection {
  using Chain = CompactScratch::Chain;

 public:
  GpuSelection(Workspace<Exec>& workspace, i64 n, const Tally& tally)
      : workspace_(workspace), n_(n), tiles_(max<i64>(1, ceil_div(n, TileList::size))), tally_(tally) {}

  /// The workspace of a copy that has no slabs.
  static std::size_t index_bytes(i64 n) {
    BlockLayout layout;
    layout.add<u64>(Chain::words(max<i64>(1, ceil_div(n, TileList::size))));
    return layout.bytes();
  }

  template <class Test>
  void copy(const Test& test, const AnyIntegers& indices, permute::Slabs slabs) {
    permute::Slab staged{};
    if (!slabs.empty() && !slabs[0].by_rows() && slabs[0].word_bytes <= 8) {
      staged = slabs[0].columns(0, 1);
      slabs[0] = slabs[0].columns(1, slabs[0].cols - 1);
      slabs.erase(slabs.begin(), slabs.begin() + (slabs[0].cols == 0 ? 1 : 0));
    }
    const auto launch = [&](const auto& flags, std::size_t first) {
      launch_gpu(workspace_.exec(), "tessel::compact::copy", tiles_,
                 CopySelected<std::decay_t<decltype(flags)>>{flags,
                                                             n_,
                                                             {workspace_.exec(), words_, tiles_},
                                                             tally_,
                                                             indices,
                                                             std::exchange(staged, {}),
                                                             {slabs, first}});
    };
    const bool one_launch = slabs.size() <= permute::SlabList::capacity;
    acquire(Chain::words(tiles_), !one_launch);
    if (one_launch) {
      launch(TestedFlags<Test>{test}, 0);
      return;
    }
    store_flags(test, 0);
    for (std::size_t first = 0; first < slabs.size(); first += permute::SlabList::capacity) {
      launch(stored_, first);
    }
  }

  /// The slabs have words of up to 8 bytes.
  template <class Test>
  void keep_in_place(const Test& test, const permute::Slabs& slabs) {
    std::vector<permute::SlabList> lists;
    i64 most_columns = 1;
    for (std::size_t first = 0; first == 0 || first < slabs.size(); first += permute::SlabList::capacity) {
      most_columns = max(most_columns, lists.emplace_back(slabs, first).columns);
    }
    acquire(in_place_words(most_columns), true);
    store_flags(test, in_place_words(most_columns));
    for (const permute::SlabList& list : lists) {
      const i64 columns = max<i64>(list.columns, 1);
      if (&list != lists.data()) {
        gpu_for_each(workspace_.exec(), "tessel::chain::clear", in_place_words(columns), Zero<u64>{{words_}});
      }
      u64* const is_staged = tiles_ > 1 ? words_ + Chain::words(tiles_, columns) : nullptr;
      launch_gpu(workspace_.exec(), "tessel::compact::in_place", tiles_ * columns,
                 CompactInPlace{stored_, n_, {words_, tiles_}, is_staged, tally_, list});
    }
  }

 private:
  void acquire(i64 word_count, bool with_flags) {
    BlockLayout layout;
    const auto words = layout.add<u64>(word_count);
    const auto flags = layout.add<u16>(with_flags ? tiles_ * TileList::threads : 0);
    void* const block = workspace_.acquire(layout.bytes());
    words_ = words.in(block);
    stored_ = {flags.in(block)};
  }

  [[nodiscard]] i64 in_place_words(i64 columns) const {
    return tiles_ > 1 ? Chain::words(tiles_, columns) + tiles_ * columns : 0;
  }

  template <class Test>
  void store_flags(const Test& test, i64 cleared) const {
    launch_gpu(workspace_.exec(), "tessel::compact::test", tiles_,
               StoreFlags<Test>{{test}, stored_, n_, words_, cleared});
  }

  Workspace<Exec>& workspace_;
  i64 n_;
  i64 tiles_;
  Tally tally_;
  u64* words_ = nullptr;
  StoredFlags stored_{};
};

}  // namespace tessel::detail::scan
