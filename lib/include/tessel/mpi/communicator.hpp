// The ranks that a call spans. This header needs no Kokkos.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace tessel {
namespace detail::mpi {
class Network;
struct CommunicatorAccess;
}  // namespace detail::mpi

namespace mpi {

struct CommunicatorOptions {
  /// Whether this MPI can send and receive device memory. If not, device data is staged through the host.
  bool gpu_aware = false;
  /// Longer transfers are cut into messages of this size. From 1 to 2^31 - 1, and the same on every rank.
  std::int64_t max_message_bytes = std::int64_t{1} << 30;
};

/// A duplicate of an MPI communicator, so that Tessel's messages never meet the caller's, and the host memory that its
/// calls stage data in. It can be moved, and serves one host thread at a time.
class Communicator {
 public:
  /// Collective. Throws std::invalid_argument if MPI is not running, `comm` is null or an intercommunicator, or the
  /// options are bad on any rank.
  explicit Communicator(MPI_Comm comm, const CommunicatorOptions& options = {});
  Communicator(Communicator&& other) noexcept;
  Communicator& operator=(Communicator&& other) noexcept;
  /// Collective, unless MPI has been finalized. If a Halo has met an error that no call has raised, it prints the
  /// message, and aborts unless an exception is in flight.
  ~Communicator();

  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const;

  /// Collective. Raises on every rank an error that a Halo has met on any, as every other collective call does.
  void check();

  /// The size of the staging memory held now.
  [[nodiscard]] std::size_t bytes() const;

  /// Frees the staging memory. The Communicator stays usable.
  void release();

 private:
  friend struct detail::mpi::CommunicatorAccess;
  [[nodiscard]] detail::mpi::Network& network() const;

  std::shared_ptr<detail::mpi::Network> network_;
};

/// A rank's part of rows that are numbered through all ranks in turn: [first, first + count) of `total`.
struct Share {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t total = 0;
};

/// Collective: where this rank's `rows` lie among those of all ranks. Throws std::invalid_argument if any is negative.
[[nodiscard]] Share held_share(Communicator& comm, std::int64_t rows);

/// Collective: this rank's part once the `rows` of all ranks are spread evenly, as a sort leaves them. Counts differ by
/// one at most, and the lower ranks have the larger. Throws std::invalid_argument if any is negative.
[[nodiscard]] Share even_share(Communicator& comm, std::int64_t rows);

}  // namespace mpi

}  // namespace tessel
