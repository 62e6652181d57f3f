// Where each rank must cut its sorted keys for all ranks to get exactly their even shares.
#pragma once

#include <functional>
#include <tessel/detail/mpi/tuning.hpp>
#include <vector>

#include "mpi/network.hpp"

namespace tessel::detail::mpi {

inline constexpr int probes_per_cut = (1 << tuning::bits_per_round) - 1;

using AskLocalKeys = std::function<std::vector<i64>(const std::vector<Probe>&)>;

/// Collective. This rank has `rows` of the `total` keys, and rank r is to get those in [cuts[r], cuts[r + 1]).
std::vector<i64> find_cuts(const Network& network, int key_bits, i64 rows, i64 total, const AskLocalKeys& ask);

}  // namespace tessel::detail::mpi
