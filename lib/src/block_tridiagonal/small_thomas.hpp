// One block-tridiagonal system with small blocks on a CPU, by the steps of block_thomas.hpp.
#pragma once

#include <tessel/detail/block_tridiagonal/job.hpp>

namespace tessel::detail::block_tridiagonal {

/// For a job of one system, whose blocks have an order from 1 to lu::tuning::cpu::fixed_order.
template <class T>
void run_small_thomas(const Job<T>& job);

}  // namespace tessel::detail::block_tridiagonal
