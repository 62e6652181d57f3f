#include <tessel/detail/core/error.hpp>
#include <tessel/detail/mpi/collective.hpp>
#include <utility>

#include "mpi/network.hpp"

namespace tessel::detail::mpi {

void Collective::agree(Addends* addends) {
  if (network_.deferred().kind != Failure::Kind::none) {
    failure_ = std::exchange(network_.deferred(), {});
  }
  // One maximum finds the lowest rank with the most urgent failure, and the largest and the least of each digest.
  Ballot ballot{{}, addends != nullptr ? *addends : Addends{}};
  auto& words = ballot.largest;
  words[0] = is_good() ? 0 : (static_cast<u64>(failure_.urgency) << 32) + (network_.size() - network_.rank());
  for (std::size_t i = 0; i <= max_shared; ++i) {
    words[2 * i + 1] = i == 0 ? Digest().add_text(function_).value() : shared_[i - 1].digest;
    words[2 * i + 2] = ~words[2 * i + 1];
  }
  network_.combine(ballot);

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
  if (addends != nullptr) {
    *addends = ballot.addends;
  }
}

void Collective::defer() const {
  if (!is_good() && network_.deferred().kind == Failure::Kind::none) {
    network_.deferred() = {failure_.kind, Failure::Urgency::deferred, failure_.message};
  }
}

u64 Collective::fingerprint() const {
  Digest digest;
  digest.add_text(function_);
  for (std::size_t i = 0; i < shared_count_; ++i) {
    digest.add(shared_[i].digest);
  }
  return digest.value();
}

void Collective::raise_from(int rank) {
  std::array<int, 2> header{static_cast<int>(failure_.kind), static_cast<int>(failure_.message.size())};
  network_.broadcast(header.data(), sizeof header, rank);
  failure_.message.resize(header[1]);
  network_.broadcast(failure_.message.data(), header[1], rank);
  const std::string message = failure_.message + " (on rank " + std::to_string(rank) + ")";
  if (static_cast<Failure::Kind>(header[0]) == Failure::Kind::bad_argument) {
    throw std::invalid_argument(message);
  }
  throw std::runtime_error(message);
}

}  // namespace tessel::detail::mpi
