// A distributed sort with exact splitting, in the manner of histogram sort (Kale and Krishnan, 1993).
//
//   1. Each rank sorts its rows.
//   2. A search over the keys' bits finds where to cut them into a run for each rank (cuts.cpp).
//   3. One all-to-all exchanges the runs.
//   4. Each rank sorts what it got. The runs arrive in order of rank and both sorts are stable, so the whole is.
//
// Unlike there, the search goes on until every rank's share is exactly even, and divides equal keys by rank.
#include <algorithm>
#include <optional>

#include "mpi/cuts.hpp"
#include "mpi/prober.hpp"
#include "mpi/records.hpp"

namespace tessel::detail::mpi {
namespace {

class GlobalSort {
 public:
  /// Takes all the memory that the sort will need.
  GlobalSort(Network& network, Device& device, Sorter& sorter, const Payload& keys, const Payload& values, i64 held,
             i64 share)
      : network_(network),
        device_(device),
        sorter_(sorter),
        keys_(keys),
        values_(values),
        numbered_(sorter.has_values() && values_.bytes() != 4 && values_.bytes() != 8),
        value_bytes_(numbered_ ? number_bytes(max(held, share)) : static_cast<int>(values_.bytes())),
        out_(take_side(held)),
        in_(take_side(share)),
        numbers_(arena_.take(numbered_ ? max(held, share) * value_bytes_ : 0)),
        prober_(arena_, i64{probes_per_cut} * network.size()) {
    device.hold(arena_.bytes());
    sorter.sort(nullptr, nullptr, value_bytes_, held);
    sorter.sort(nullptr, nullptr, value_bytes_, share);
    arena_.bind(device);
    network.reserve_exchange(device, (held + share) * max(keys_.bytes(), values_.bytes()));
  }

  void sort_held() const {
    keys_.pack(device_, out_.keys.data(), out_.rows);
    if (!numbered_) {
      values_.pack(device_, out_.values.data(), out_.rows);
    }
    const AnyIntegers order = sort(out_);
    if (numbered_) {
      values_.pack(device_, out_.values.data(), out_.rows, order);
    }
  }

  /// Returns how many ranks sent rows here.
  [[nodiscard]] i64 exchange(i64 total) const {
    const auto ask = [&](const std::vector<Probe>& probes) {
      return prober_.ask(device_, sorter_, out_.keys.data(), probes);
    };
    const Parts sent = Parts::between(find_cuts(network_, 8 * static_cast<int>(keys_.bytes()), out_.rows, total, ask));
    const Parts received = Parts::packed(network_.transpose(sent.counts));
    network_.exchange(device_, {keys_.bytes(), out_.keys.data(), sent.peers(), in_.keys.data(), received.peers()});
    network_.exchange(device_,
                      {values_.bytes(), out_.values.data(), sent.peers(), in_.values.data(), received.peers()});
    return std::count_if(received.counts.begin(), received.counts.end(), [](i64 count) { return count > 0; });
  }

  void deliver(i64 runs) const {
    const AnyIntegers order = runs > 1 ? sort(in_) : AnyIntegers{};
    keys_.unpack(device_, in_.keys.data(), in_.rows);
    values_.unpack(device_, in_.values.data(), in_.rows, order);
    device_.fence();
  }

 private:
  struct Side {
    i64 rows;
    Arena::Buffer keys;
    Arena::Buffer values;
  };

  Side take_side(i64 rows) { return {rows, arena_.take(rows * keys_.bytes()), arena_.take(rows * values_.bytes())}; }

  /// Returns the order in which the values are then to be read.
  [[nodiscard]] AnyIntegers sort(const Side& side) const {
    AnyIntegers order;
    if (numbered_) {
      order = numbers_.integers(value_bytes_);
      number_rows(device_, order, side.rows);
    }
    sorter_.sort(side.keys.data(), numbered_ ? order.data : side.values.data(), value_bytes_, side.rows);
    return order;
  }

  Network& network_;
  Device& device_;
  Sorter& sorter_;
  Records keys_;
  Records values_;
  /// Records of one word move with their keys. Others stay in place while their numbers are sorted.
  bool numbered_;
  int value_bytes_;
  Arena arena_;
  Side out_;
  Side in_;
  Arena::Buffer numbers_;
  Prober prober_;
};

}  // namespace

tessel::mpi::Share sort_across(Collective& call, Device& device, Sorter& sorter, const Payload& keys,
                               const Payload& values) {
  call.agree();
  Network& network = call.network();
  const i64 held = fewest_rows(keys.sources);
  const i64 total = starts_of(network, held).back();
  const Share share(total, network.rank(), network.size());

  std::optional<GlobalSort> sort;
  call.attempt([&] {
    require_rows(call.function(), values.sources, held, "keys has ");
    require_rows(call.function(), keys.targets, share.size, "this rank's even share is ");
    require_rows(call.function(), values.targets, share.size, "this rank's even share is ");
    sort.emplace(network, device, sorter, keys, values, held, share.size);
    sort->sort_held();
  });
  call.agree();
  sort->deliver(sort->exchange(total));
  return {share.begin, share.size, total};
}

}  // namespace tessel::detail::mpi
