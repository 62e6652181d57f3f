// Ghosts: local copies of rows that another rank owns.
#pragma once

#include <memory>
#include <tessel/bundle.hpp>
#include <tessel/detail/mpi/halo_calls.hpp>
#include <tessel/mpi/communicator.hpp>
#include <tessel/scatter.hpp>

namespace tessel::mpi {

/// A plan for the ghosts of a grid, a mesh or a set of particles, on the execution space `Space`. A copy refers to the
/// same plan.
///
/// All ranks take its steps in one order, but each waits only for its neighbours. So that no rank is left waiting, a
/// step does not throw what it finds wrong. It writes nothing on that rank and on those that it sends to, and the
/// Communicator's next collective call raises the error on all ranks.
template <class Space = Kokkos::DefaultExecutionSpace>
class Halo {
 public:
  using execution_space = typename Space::execution_space;

  Halo() = default;

  /// Collective. Local row ghosts(g) is a ghost of row indices(g) on rank owners(g), which may be this rank. For a row
  /// that has d leading indices, from 1 to 4, `ghosts` and `indices` are n x d. The Views may lie on the host.
  ///
  /// Throws std::invalid_argument if their extents differ, an owner is not a rank, an index is negative, a ghost is
  /// listed twice, or an owner's row is itself a ghost.
  template <class On, class Ghosts, class Owners, class Indices>
  Halo(On&& on, Communicator& comm, const Ghosts& ghosts, const Owners& owners, const Indices& indices) {
    const detail::ProfilingRegion region("tessel::mpi::Halo");
    plan_ = detail::mpi::plan_halo<Space>(on, comm, ghosts, owners, indices);
  }

  /// Copies the owners' rows of a View or a Bundle to their ghosts. The leading extents and the layout may differ
  /// between ranks. The last copy is queued on `on`.
  template <class On, class Rows>
  void update(On&& on, const Rows& rows) const {
    const detail::ProfilingRegion region("tessel::mpi::Halo::update");
    detail::mpi::update_halo<Space>(on, plan_.get(), rows);
  }

  /// Moves the sums of the ghosts to their owners, with no rounding, and leaves zeros. Neighbours need bounds that
  /// reach the same power of two.
  template <class On, int Rank, class SumsSpace>
  void add(On&& on, const ScatterSums<Rank, SumsSpace>& sums) const {
    const detail::ProfilingRegion region("tessel::mpi::Halo::add");
    detail::mpi::add_halo<Space>(on, plan_.get(), sums);
  }

 private:
  std::shared_ptr<const detail::mpi::HaloPlan> plan_;
};

template <class On, class Ghosts, class Owners, class Indices>
Halo(On&&, Communicator&, const Ghosts&, const Owners&, const Indices&) -> Halo<detail::SpaceOf<On>>;

}  // namespace tessel::mpi
