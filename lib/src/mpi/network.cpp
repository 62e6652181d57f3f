#include "mpi/network.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <tessel/detail/histogram/exact_table.hpp>

namespace tessel::detail::mpi {
namespace {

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

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's signature
void combine_ballots(void* from, void* to, int* count, MPI_Datatype* /*type*/) {
  constexpr int sum_words = reduce::ExactSum<false>::words;
  Ballot other;
  Ballot total;
  for (std::size_t offset = 0; offset < *count * sizeof total; offset += sizeof total) {
    std::memcpy(&other, static_cast<const char*>(from) + offset, sizeof total);
    std::memcpy(&total, static_cast<const char*>(to) + offset, sizeof total);
    for (std::size_t i = 0; i < total.largest.size(); ++i) {
      total.largest[i] = std::max(total.largest[i], other.largest[i]);
    }
    for (int word = 0; word < reduce::ExactWords::most_sums * sum_words; ++word) {
      if (const u64 addend = other.addends.sums.words[word]; addend != 0) {
        total.addends.sums[word / sum_words].add_word(word % sum_words, addend);
      }
    }
    total.addends.hash += other.addends.hash;
    std::memcpy(static_cast<char*>(to) + offset, &total, sizeof total);
  }
}

}  // namespace

void require_success(int code) {
  if (code != MPI_SUCCESS) {
    std::array<char, MPI_MAX_ERROR_STRING + 1> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    throw std::runtime_error(std::string("tessel::mpi: ") + text.data());
  }
}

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
  require_success(MPI_Type_contiguous(sizeof(Ballot) / sizeof(u64), MPI_UINT64_T, &ballot_));
  require_success(MPI_Type_commit(&ballot_));
  require_success(MPI_Op_create(combine_ballots, /*commute=*/1, &combine_ballots_));
}

Network::~Network() {
  if (deferred_.kind != Failure::Kind::none) {
    std::cerr << deferred_.message << " (on rank " << rank_
              << ")\ntessel: the Communicator ended before any collective call had reported this\n";
    if (std::uncaught_exceptions() == 0) {
      std::abort();
    }
  }
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) {
    MPI_Op_free(&combine_ballots_);
    MPI_Type_free(&ballot_);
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

void Network::combine(Ballot& ballot) const {
  require_success(MPI_Allreduce(MPI_IN_PLACE, &ballot, 1, ballot_, combine_ballots_, comm_));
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

}  // namespace tessel::detail::mpi
