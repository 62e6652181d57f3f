#include <tessel/detail/core/error.hpp>
#include <tessel/detail/mpi/collective.hpp>

#include "mpi/network.hpp"

namespace tessel::detail::mpi {

void Collective::agree() {
  // One maximum finds the lowest rank that failed, with bad data first, and the largest and the least of each digest.
  const u64 urgency = outcome_ == Outcome::bad_data ? u64{1} << 32 : 0;
  std::vector<u64> words{outcome_ == Outcome::good ? 0 : urgency + (network_.size() - network_.rank())};
  const auto append = [&words](u64 digest) { words.insert(words.end(), {digest, ~digest}); };
  append(Digest().add_text(function_).value());
  for (const Shared& shared : shared_) {
    append(shared.digest);
  }
  network_.take_largest(words);

  const auto differs = [&words](std::size_t digest) { return words[2 * digest + 1] != ~words[2 * digest + 2]; };
  if (words[0] != 0) {
    raise_from(network_.size() - static_cast<int>(words[0] & INT32_MAX));
  }
  if (differs(0)) {
    throw_invalid(function_, "another rank is in a different call");
  }
  for (std::size_t i = 0; i < max_shared; ++i) {
    if (differs(i + 1)) {
      throw_invalid(function_, shared_[i].what, " must be the same on every rank");
    }
  }
}

void Collective::raise_from(int rank) {
  std::array<int, 2> header{static_cast<int>(outcome_), static_cast<int>(message_.size())};
  network_.broadcast(header.data(), sizeof header, rank);
  message_.resize(header[1]);
  network_.broadcast(message_.data(), header[1], rank);
  const std::string message = message_ + " (on rank " + std::to_string(rank) + ")";
  if (static_cast<Outcome>(header[0]) == Outcome::bad_argument) {
    throw std::invalid_argument(message);
  }
  throw std::runtime_error(message);
}

}  // namespace tessel::detail::mpi
