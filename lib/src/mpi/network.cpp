#include "mpi/network.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <stdexcept>
#include <string>
#include <tessel/detail/histogram/exact_table.hpp>

namespace tessel::detail::mpi {
namespace {

/// MPI returns an error only if the caller's communicator asks for that; by default it ends the job.
void require_success(int code) {
  if (code != MPI_SUCCESS) {
    std::array<char, MPI_MAX_ERROR_STRING + 1> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    throw std::runtime_error(std::string("tessel::mpi: ") + text.data());
  }
}

/// Exact, so MPI may combine the ranks in any order. Its buffers need not be aligned.
// NOLINTNEXTLINE(readability-non-const-parameter): MPI's signature
void add_exact_sums(void* from, void* to, int* count, MPI_Datatype* /*type*/) {
  std::array<u64, histogram::ExactTable::sum_words> addend;
  std::array<u64, histogram::ExactTable::sum_words> total;
  for (std::size_t offset = 0; offset < *count * sizeof total; offset += sizeof total) {
    std::memcpy(addend.data(), static_cast<const char*>(from) + offset, sizeof total);
    std::memcpy(total.data(), static_cast<const char*>(to) + offset, sizeof total);
    for (int word = 0; word < histogram::ExactTable::sum_words; ++word) {
      histogram::ExactSum<false>(total.data()).add_word(word, addend[word]);
    }
    std::memcpy(static_cast<char*>(to) + offset, total.data(), sizeof total);
  }
}

/// The parts of the other ranks, with no gaps.
Parts without(const Parts& parts, int rank) {
  std::vector<i64> counts = parts.counts;
  counts[rank] = 0;
  return Parts::packed(counts);
}

/// Calls copy(place in `parts`, place in `packed`, rows) for each run of parts that are neighbours in both.
template <class Copy>
void for_each_run(const Parts& parts, const Parts& packed, const Copy& copy) {
  for (std::size_t first = 0, next = 0; first < parts.counts.size(); first = next) {
    i64 rows = packed.counts[first];
    for (next = first + 1; next < parts.counts.size() && parts.begins[next] == parts.begins[first] + rows; ++next) {
      rows += packed.counts[next];
    }
    if (rows > 0) {
      copy(parts.begins[first], packed.begins[first], rows);
    }
  }
}

}  // namespace

Parts Parts::packed(std::vector<i64> counts) {
  std::vector<i64> begins(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), begins.begin(), i64{0});
  return {std::move(begins), std::move(counts)};
}

Parts Parts::between(const std::vector<i64>& cuts) {
  Parts parts;
  for (std::size_t r = 0; r + 1 < cuts.size(); ++r) {
    parts.begins.push_back(cuts[r]);
    parts.counts.push_back(cuts[r + 1] - cuts[r]);
  }
  return parts;
}

i64 Parts::total() const { return std::accumulate(counts.begin(), counts.end(), i64{0}); }

void Staging::reserve(std::size_t bytes) {
  if (bytes > bytes_) {
    *this = {};                                   // first, so that the old and the new block need not fit together
    const std::size_t room = bytes + bytes / 16;  // for counts that wander from step to step
    data_.reset(new char[room]);                  // NOLINT(modernize-make-unique): that would touch every page
    bytes_ = room;
  }
}

Network::Network(MPI_Comm comm, const tessel::mpi::CommunicatorOptions& options) : options_(options) {
  require_success(MPI_Comm_dup(comm, &comm_));
  require_success(MPI_Comm_rank(comm_, &rank_));
  require_success(MPI_Comm_size(comm_, &size_));
  require_success(MPI_Type_contiguous(histogram::ExactTable::sum_words, MPI_UINT64_T, &exact_sum_));
  require_success(MPI_Type_commit(&exact_sum_));
  require_success(MPI_Op_create(add_exact_sums, /*commute=*/1, &add_exact_sums_));
}

Network::~Network() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) {
    MPI_Op_free(&add_exact_sums_);
    MPI_Type_free(&exact_sum_);
    MPI_Comm_free(&comm_);
  }
}

void Network::add(std::vector<i64>& values) const {
  add(Summand::count, values.data(), static_cast<int>(values.size()));
}

void Network::add(Summand kind, void* elements, int count) const {
  const bool exact = kind == Summand::exact_sum;
  require_success(MPI_Allreduce(MPI_IN_PLACE, elements, count, exact ? exact_sum_ : MPI_INT64_T,
                                exact ? add_exact_sums_ : MPI_SUM, comm_));
}

void Network::take_largest(std::vector<u64>& values) const {
  // As signed numbers, because some MPIs compare unsigned ones wrongly. Flipping the top bit keeps their order.
  const auto flip = [&values] {
    for (u64& value : values) {
      value ^= u64{1} << 63;
    }
  };
  flip();
  require_success(
      MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_MAX, comm_));
  flip();
}

std::vector<i64> Network::add_below(const std::vector<i64>& values) const {
  std::vector<i64> sums(values.size());
  require_success(MPI_Exscan(values.data(), sums.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_SUM, comm_));
  if (rank_ == 0) {
    std::fill(sums.begin(), sums.end(), 0);  // MPI leaves them undefined
  }
  return sums;
}

std::vector<i64> Network::collect(i64 value) const {
  std::vector<i64> values(size_);
  require_success(MPI_Allgather(&value, 1, MPI_INT64_T, values.data(), 1, MPI_INT64_T, comm_));
  return values;
}

std::vector<i64> Network::transpose(const std::vector<i64>& values) const {
  std::vector<i64> received(size_);
  require_success(MPI_Alltoall(values.data(), 1, MPI_INT64_T, received.data(), 1, MPI_INT64_T, comm_));
  return received;
}

void Network::broadcast(void* data, int bytes, int root) const {
  require_success(MPI_Bcast(data, bytes, MPI_BYTE, root, comm_));
}

void Network::reserve_exchange(const Device& device, i64 bytes) {
  if (stages(device)) {
    staging_.reserve(bytes);
  }
}

void Network::exchange(Device& device, i64 row_bytes, const char* from, const Parts& sent, char* to,
                       const Parts& received) {
  device.copy(to + received.begins[rank_] * row_bytes, from + sent.begins[rank_] * row_bytes,
              sent.counts[rank_] * row_bytes);
  if (!stages(device)) {
    device.fence();  // MPI does not know the device's queue
    exchange_with_others(row_bytes, from, sent, to, received);
    return;
  }
  const Parts outgoing = without(sent, rank_);
  const Parts incoming = without(received, rank_);
  char* const outbox = staging_.data();
  char* const inbox = outbox + outgoing.total() * row_bytes;
  for_each_run(sent, outgoing, [&](i64 on_device, i64 on_host, i64 rows) {
    device.download(outbox + on_host * row_bytes, from + on_device * row_bytes, rows * row_bytes);
  });
  exchange_with_others(row_bytes, outbox, outgoing, inbox, incoming);
  for_each_run(received, incoming, [&](i64 on_device, i64 on_host, i64 rows) {
    device.upload(to + on_device * row_bytes, inbox + on_host * row_bytes, rows * row_bytes);
  });
}

// MPI counts in `int`, so a long part goes as several messages. Those between two ranks arrive in order.
void Network::exchange_with_others(i64 row_bytes, const char* from, const Parts& sent, char* to,
                                   const Parts& received) const {
  std::vector<MPI_Request> requests;
  const auto publish = [&](auto start, auto* buffer, const Parts& parts, int other) {
    const i64 bytes = parts.counts[other] * row_bytes;
    for (i64 done = 0; done < bytes; done += options_.max_message_bytes) {
      require_success(start(buffer + parts.begins[other] * row_bytes + done,
                            static_cast<int>(min(options_.max_message_bytes, bytes - done)), MPI_BYTE, other,
                            /*tag=*/0, comm_, &requests.emplace_back()));
    }
  };
  // Each rank starts with its neighbour, so that they do not all send to rank 0 first.
  for (int step = 1; step < size_; ++step) {
    publish(MPI_Irecv, to, received, (rank_ + size_ - step) % size_);
  }
  for (int step = 1; step < size_; ++step) {
    publish(MPI_Isend, from, sent, (rank_ + step) % size_);
  }
  require_success(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
}

}  // namespace tessel::detail::mpi
