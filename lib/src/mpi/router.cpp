#include "mpi/router.hpp"

#include <tessel/detail/core/error.hpp>
#include <utility>

namespace tessel::detail::mpi {

i64 download_one(Device& device, const AnyIntegers& integers, i64 i) {
  u64 word = 0;
  device.download(&word, static_cast<const char*>(integers.data) + i * integers.stride * integers.bytes,
                  integers.bytes);
  return AnyIntegers{&word, 1, integers.bytes, integers.is_signed}[0];
}

void reject_target(const char* function, Device& device, const NamedIntegers& targets, i64 row, i64 limit,
                   const char* unit) {
  const i64 target = download_one(device, targets.integers, row);
  throw_invalid(function, targets.name, "(", row, ") is ", target == INT64_MAX ? "at least " : "", target,
                " but there are ", limit, " ", unit);
}

Router::Router(Arena& arena, int ranks, i64 rows, std::vector<i64> starts)
    : ranks_(ranks),
      rows_(rows),
      starts_(std::move(starts)),
      device_starts_(arena.take(static_cast<i64>(starts_.size() * sizeof(i64)))),
      keys_(arena.take(rows * i64{sizeof(u32)})),
      numbers_(arena.take(rows * number_bytes(rows))),
      prober_(arena, ranks) {}

Parts Router::route(const char* function, Device& device, Sorter& rank_sorter, const NamedIntegers& targets) const {
  device.upload(device_starts_.data(), starts_.data(), static_cast<i64>(starts_.size() * sizeof(i64)));
  device.run(FindRank{targets.integers, device_starts_.data<i64>(), ranks_, keys_.data<u32>()}, rows_);
  number_rows(device, order(), rows_);
  rank_sorter.sort(keys_.data(), numbers_.data(), number_bytes(rows_), rows_);

  std::vector<Probe> probes(ranks_);
  for (int r = 0; r < ranks_; ++r) {
    probes[r] = {static_cast<u64>(r), 0, rows_};
  }
  std::vector<i64> cuts = prober_.ask(device, rank_sorter, keys_.data(), probes);
  if (cuts.back() < rows_) {
    reject_target(function, device, targets, download_one(device, order(), cuts.back()), starts_.back(), "rows");
  }
  cuts.insert(cuts.begin(), 0);
  return Parts::between(cuts);
}

}  // namespace tessel::detail::mpi
