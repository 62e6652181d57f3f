// All that Tessel asks of MPI.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <memory>
#include <tessel/detail/mpi/jobs.hpp>
#include <tessel/mpi/communicator.hpp>
#include <vector>

#include "mpi/parts.hpp"

namespace tessel::detail::mpi {

/// MPI returns an error only if the caller's communicator asks for that; by default it ends the job.
void require_success(int code);

/// The message of Collective::agree.
struct Ballot {
  std::array<u64, 1 + 2 * (1 + Collective::max_shared)> largest = {};
  Addends addends;
};

/// Each rank is sent its part of `from`, and its part of `to` is received.
struct Transfer {
  i64 row_bytes;
  const char* from;
  const Peers& sent;
  char* to;
  const Peers& received;
};

struct Delivery {
  bool is_whole = true;
  /// A rank whose rows had another seal or size, or -1.
  int unlike_rank = -1;
};

/// Host memory that is kept between calls. Pages that are never used are never touched.
class Staging {
 public:
  void reserve(std::size_t bytes);
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] char* data() const { return data_.get(); }

 private:
  std::unique_ptr<char[]> data_;
  std::size_t bytes_ = 0;
};

class Network {
 public:
  Network(MPI_Comm comm, const tessel::mpi::CommunicatorOptions& options);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Staging& staging() { return staging_; }
  /// The first failure of a call that had no `agree`. If none has raised it when the network ends, that aborts.
  [[nodiscard]] Failure& deferred() { return deferred_; }
  /// Numbers the plans that are made on it, alike on all ranks.
  [[nodiscard]] u64 next_plan() { return plans_++; }

  // Collectives on the host.
  void combine(Ballot& ballot) const;
  void add(std::vector<i64>& values) const;
  void add(Summand kind, void* elements, int count) const;
  void take_largest(std::vector<u64>& values) const;
  /// The sums over the lower ranks.
  [[nodiscard]] std::vector<i64> add_below(const std::vector<i64>& values) const;
  [[nodiscard]] std::vector<i64> collect(i64 value) const;
  /// Element r goes to rank r, and element r of the result came from it.
  [[nodiscard]] std::vector<i64> transpose(const std::vector<i64>& values) const;
  void broadcast(void* data, int bytes, int root) const;
  /// Tells each rank that is sent rows how many, and returns what this one is told. Another collective must come
  /// between two of these.
  [[nodiscard]] Peers announce(const Peers& sent) const;

  /// Takes the host memory for an exchange that sends and receives this much together. It belongs in an attempt.
  void reserve_exchange(const Device& device, i64 bytes);

  /// In the device's memory.
  void exchange(Device& device, const Transfer& transfer);
  void exchange_on_host(const Transfer& transfer) const;

  /// An exchange among ranks that have not agreed. Rows are taken only from a rank that has the same `seal`.
  [[nodiscard]] Delivery exchange_sealed(Device& device, const Transfer& transfer, u64 seal);
  /// The part in that of a rank that has failed: it tells its peers so, and drops what they send.
  void decline_sealed(const Peers& sent, const Peers& received) const;

 private:
  [[nodiscard]] bool stages(const Device& device) const { return device.is_gpu() && !options_.gpu_aware && size_ > 1; }
  /// Copies this rank's own part, and calls send(transfer) for the rest, in memory that MPI can read.
  template <class Send>
  void through_device(Device& device, const Transfer& transfer, const Send& send);
  void exchange_with_others(const Transfer& transfer) const;
  void receive_sealed(int source, int tag, char* to, i64 bytes, std::vector<MPI_Request>& requests,
                      Delivery& delivery) const;

  tessel::mpi::CommunicatorOptions options_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  MPI_Datatype exact_sum_ = MPI_DATATYPE_NULL;
  MPI_Op add_exact_sums_ = MPI_OP_NULL;
  MPI_Datatype ballot_ = MPI_DATATYPE_NULL;
  MPI_Op combine_ballots_ = MPI_OP_NULL;
  int rank_ = 0;
  int size_ = 1;
  Staging staging_;
  Failure deferred_;
  u64 plans_ = 0;
};

}  // namespace tessel::detail::mpi
