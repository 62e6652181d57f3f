// All that Tessel asks of MPI.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <memory>
#include <tessel/detail/mpi/jobs.hpp>
#include <tessel/mpi/communicator.hpp>
#include <vector>

namespace tessel::detail::mpi {

/// Where each rank's rows lie in a buffer: rank r has [begins[r], begins[r] + counts[r]).
struct Parts {
  std::vector<i64> begins;
  std::vector<i64> counts;

  /// One after another, from row 0.
  static Parts packed(std::vector<i64> counts);
  /// Rank r has [cuts[r], cuts[r + 1]).
  static Parts between(const std::vector<i64>& cuts);

  [[nodiscard]] i64 total() const;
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

  // Collectives on the host.
  void add(std::vector<i64>& values) const;
  void add(Summand kind, void* elements, int count) const;
  void take_largest(std::vector<u64>& values) const;
  /// The sums over the lower ranks.
  [[nodiscard]] std::vector<i64> add_below(const std::vector<i64>& values) const;
  [[nodiscard]] std::vector<i64> collect(i64 value) const;
  /// Element r goes to rank r, and element r of the result came from it.
  [[nodiscard]] std::vector<i64> transpose(const std::vector<i64>& values) const;
  void broadcast(void* data, int bytes, int root) const;

  /// Takes the host memory for an exchange that sends and receives this much together. It belongs in an attempt.
  void reserve_exchange(const Device& device, i64 bytes);

  /// Sends each rank its part of `from`, and receives its part of `to`. Both are the device's memory.
  void exchange(Device& device, i64 row_bytes, const char* from, const Parts& sent, char* to, const Parts& received);

 private:
  [[nodiscard]] bool stages(const Device& device) const { return device.is_gpu() && !options_.gpu_aware && size_ > 1; }
  void exchange_with_others(i64 row_bytes, const char* from, const Parts& sent, char* to, const Parts& received) const;

  tessel::mpi::CommunicatorOptions options_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  MPI_Datatype exact_sum_ = MPI_DATATYPE_NULL;
  MPI_Op add_exact_sums_ = MPI_OP_NULL;
  int rank_ = 0;
  int size_ = 1;
  Staging staging_;
};

}  // namespace tessel::detail::mpi
