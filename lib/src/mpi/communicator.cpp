#include <climits>
#include <numeric>
#include <tessel/detail/core/error.hpp>
#include <tessel/mpi/communicator.hpp>

#include "mpi/network.hpp"

namespace tessel {
namespace detail::mpi {
namespace {

void require_usable(MPI_Comm comm) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0) {
    throw_invalid("mpi::Communicator", "it must be made between MPI_Init and MPI_Finalize");
  }
  if (comm == MPI_COMM_NULL) {
    throw_invalid("mpi::Communicator", "comm is MPI_COMM_NULL");
  }
  int has_two_groups = 0;
  MPI_Comm_test_inter(comm, &has_two_groups);
  if (has_two_groups != 0) {
    throw_invalid("mpi::Communicator", "comm is an intercommunicator");
  }
}

std::vector<i64> checked_starts(Collective call, i64 rows) {
  call.attempt([&] {
    if (rows < 0 || rows > INT64_MAX / call.network().size()) {
      throw_invalid(call.function(), "there cannot be ", rows, " rows");
    }
  });
  call.agree();
  return starts_of(call.network(), rows);
}

}  // namespace

Network& CommunicatorAccess::network(tessel::mpi::Communicator& comm) { return comm.network(); }

std::weak_ptr<Network> CommunicatorAccess::watch(tessel::mpi::Communicator& comm) { return comm.network_; }

std::vector<i64> counts_below(Network& network, const std::vector<i64>& counts) { return network.add_below(counts); }

std::vector<i64> starts_of(Network& network, i64 rows) {
  std::vector<i64> starts = network.collect(rows);
  starts.insert(starts.begin(), 0);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

}  // namespace detail::mpi

namespace mpi {

Communicator::Communicator(MPI_Comm comm, const CommunicatorOptions& options) {
  detail::mpi::require_usable(comm);
  network_ = std::make_shared<detail::mpi::Network>(comm, options);
  detail::mpi::Collective call(*network_, "mpi::Communicator");
  call.attempt([&] {
    if (options.max_message_bytes < 1 || options.max_message_bytes > INT_MAX) {
      detail::throw_invalid(call.function(), "max_message_bytes is ", options.max_message_bytes,
                            " but must be from 1 to ", INT_MAX);
    }
  });
  call.require_same("max_message_bytes", detail::mpi::Digest().add(options.max_message_bytes));
  call.agree();
}

Communicator::Communicator(Communicator&& other) noexcept = default;
Communicator& Communicator::operator=(Communicator&& other) noexcept = default;
Communicator::~Communicator() = default;

detail::mpi::Network& Communicator::network() const {
  if (network_ == nullptr) {
    detail::throw_invalid("mpi::Communicator", "it has been moved from");
  }
  return *network_;
}

int Communicator::rank() const { return network().rank(); }
int Communicator::size() const { return network().size(); }
void Communicator::check() { detail::mpi::Collective(*this, "mpi::Communicator::check").agree(); }
std::size_t Communicator::bytes() const { return network().staging().bytes(); }
void Communicator::release() { network().staging() = {}; }

Share held_share(Communicator& comm, std::int64_t rows) {
  const std::vector<std::int64_t> starts = detail::mpi::checked_starts({comm, "mpi::held_share"}, rows);
  return {starts[comm.rank()], rows, starts.back()};
}

Share even_share(Communicator& comm, std::int64_t rows) {
  const std::int64_t total = detail::mpi::checked_starts({comm, "mpi::even_share"}, rows).back();
  const detail::Share share(total, comm.rank(), comm.size());
  return {share.begin, share.size, total};
}

}  // namespace mpi
}  // namespace tessel
