// The wide radix sort: count once, then one scatter for each byte of the key, least significant first.
#pragma once

#include <tessel/core/layout.hpp>
#include <tessel/core/workspace.hpp>
#include <tessel/sort/job.hpp>
#include <tessel/sort/wide_count.hpp>
#include <tessel/sort/wide_pass.hpp>
#include <tessel/tile/copy.hpp>

namespace tessel::detail {

template <class Exec, class Order, class Value>
class WideSort {
  using Key = typename Order::Bits;
  using Pass = ScatterPass<Order, Value>;
  static constexpr int places = sizeof(Key);
  static constexpr int radix = sort_tuning::radix;

 public:
  /// Look-back counts have 30 bits, so a pass over more rows than that takes several launches.
  static constexpr i64 max_launch_tiles = DigitLookBack::max_total / Pass::tile_size;

  WideSort(Workspace<Exec>& workspace, const SortJob<Order, Value>& job, i64 launch_tiles = max_launch_tiles)
      : exec_(workspace.exec()),
        job_(job),
        launch_rows_(launch_tiles * Pass::tile_size),
        launches_(ceil_div(job.n, launch_rows_)),
        table_words_(DigitLookBack::table_words(ceil_div(smaller(job.n, launch_rows_), Pass::tile_size))) {
    BlockLayout layout;
    const auto starts = layout.add<u64>((launches_ + 1) * places * radix);
    const auto tickets = layout.add<u32>(launches_ * places);
    const auto table = layout.add<u32>(table_words_);
    counter_words_ = static_cast<i64>(layout.bytes() / sizeof(u64));
    const auto keys = layout.add<Key>(job.n);
    const auto more_keys = layout.add<Key>(job.argsort && places > 2 ? job.n : 0);
    const auto values = layout.add<Value>(has_values<Value> ? job.n : 0);

    void* const block = workspace.acquire(layout.bytes());
    starts_ = starts.in(block);
    tickets_ = tickets.in(block);
    table_ = table.in(block);
    spare_ = {{keys.in(block)}, {values.in(block)}};
    home_ = {job.argsort ? Strided<Key>{more_keys.in(block)} : job.rows.keys, job.rows.values};
  }

  void run() const {
    find_starts();
    Rows<const Key, const Value> in = read_only(job_.rows);
    if (job_.argsort) {
      in.values = {};
    } else if (places == 1) {  // the only pass must end at home, so it starts from a copy
      wide_copy(exec_, "tessel::sort::copy", in.keys, spare_.keys, job_.n);
      if constexpr (has_values<Value>) {
        wide_copy(exec_, "tessel::sort::copy", in.values, spare_.values, job_.n);
      }
      in = read_only(spare_);
    }
    for (int place = 0; place < places; ++place) {
      Rows<Key, Value> out = (places - place) % 2 == 1 ? home_ : spare_;
      if (job_.argsort && place == places - 1) {
        out.keys = {};
      }
      scatter(place, in, out);
      in = read_only(out);
    }
  }

 private:
  static Rows<const Key, const Value> read_only(const Rows<Key, Value>& rows) {
    return {rows.keys.read_only(), rows.values.read_only()};
  }

  void find_starts() const {
    using Count = CountDigits<Order>;
    wide_zero(exec_, "tessel::sort::clear", Strided<u64>{starts_}, counter_words_);
    const i64 teams = larger(striding_teams<Count>(exec_, job_.n, sort_tuning::count_least_keys_per_thread),
                             teams_for_32_bit_counts(job_.n));
    launch_wide(exec_, "tessel::sort::count", teams, Count{job_.order, job_.rows.keys.read_only(), job_.n, starts_});
    launch_wide(exec_, "tessel::sort::starts", places, FindStarts<Order>{job_.order, starts_});
  }

  void scatter(int place, const Rows<const Key, const Value>& in, const Rows<Key, Value>& out) const {
    for (i64 launch = 0; launch < launches_; ++launch) {
      if (launches_ > 1) {  // a look-back table is left ready only for the next place of the same tiles
        wide_zero(exec_, "tessel::sort::clear", Strided<u64>{reinterpret_cast<u64*>(table_)}, table_words_ / 2);
      }
      const i64 first = launch * launch_rows_;
      const i64 rows = smaller(launch_rows_, job_.n - first);
      u64* const starts = starts_ + (launch * places + place) * radix;
      launch_wide(exec_, "tessel::sort::scatter", ceil_div(rows, Pass::tile_size),
                  Pass{job_.order, place, in, out, first, static_cast<u32>(rows), starts, starts + places * radix,
                       tickets_ + launch * places + place, table_});
    }
  }

  const Exec& exec_;
  SortJob<Order, Value> job_;
  i64 launch_rows_;
  i64 launches_;  // for each place
  i64 table_words_;
  i64 counter_words_ = 0;  // starts, tickets and table, which lie together
  u64* starts_ = nullptr;  // by launch, place and digit
  u32* tickets_ = nullptr;
  u32* table_ = nullptr;
  Rows<Key, Value> spare_;
  Rows<Key, Value> home_;  // where the last pass writes
};

}  // namespace tessel::detail
