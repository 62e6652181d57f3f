// Adds a table over the ranks, a piece at a time. MPI adds on the host, whether or not it is GPU-aware.
#include <tessel/detail/histogram/exact_table.hpp>
#include <tessel/detail/mpi/tuning.hpp>

#include "mpi/network.hpp"

namespace tessel::detail::mpi {
namespace {

i64 bytes_of(Summand kind) {
  return i64{sizeof(u64)} * (kind == Summand::exact_sum ? histogram::ExactTable::sum_words : 1);
}

}  // namespace

void reserve_sum(Network& network, const Device& device, Summand kind, i64 n) {
  if (device.is_gpu() && network.size() > 1) {
    network.staging().reserve(min(n * bytes_of(kind), tuning::reduced_bytes));
  }
}

void sum_across(Network& network, Device& device, Summand kind, void* elements, i64 n) {
  device.fence();
  const i64 step = tuning::reduced_bytes / bytes_of(kind);
  for (i64 first = 0; first < n && network.size() > 1; first += step) {
    const auto count = static_cast<int>(min(step, n - first));
    char* const piece = static_cast<char*>(elements) + first * bytes_of(kind);
    if (device.is_gpu()) {
      device.download(network.staging().data(), piece, count * bytes_of(kind));
      network.add(kind, network.staging().data(), count);
      device.upload(piece, network.staging().data(), count * bytes_of(kind));
    } else {
      network.add(kind, piece, count);
    }
  }
}

}  // namespace tessel::detail::mpi
