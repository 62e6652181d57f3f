// A block-Jacobi preconditioner, for the matrices of tessel/sparse.hpp.
#pragma once

#include <tessel/context.hpp>
#include <tessel/detail/sparse/block_factors.hpp>
#include <vector>

namespace tessel {

/// The LU factors of the diagonal blocks of a square sparse matrix, in the memory of `Space`. It does not refer to the
/// matrix. Like a View, a copy shares its memory, so it serves one instance at a time.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class BlockJacobi {
 public:
  using memory_space = typename Space::memory_space;

  /// The blocks have these numbers of rows, in order. Throws std::invalid_argument unless each is positive, and
  /// together they cover the matrix. It waits, and throws as refactor does.
  template <class On, class Crs>
  BlockJacobi(On&& on, const Crs& a, const std::vector<int>& block_sizes) : blocks_(on, a.numRows(), block_sizes) {
    refactor(on, a);
  }

  /// Blocks of one size, of which the last may be shorter.
  template <class On, class Crs>
  BlockJacobi(On&& on, const Crs& a, int block_size)
      : BlockJacobi(on, a, detail::sparse::even_sizes(a.numRows(), block_size)) {}

  /// Takes the blocks of another matrix of the same order. Rows need not be sorted, and repeated entries add up.
  /// It first waits, and throws std::runtime_error, with the old factors kept, if a column or a row offset is out of
  /// range, or if an earlier call met bad data.
  template <class On, class Crs>
  void refactor(On&& on, const Crs& a) const {
    const detail::ProfilingRegion region("tessel::BlockJacobi::refactor");
    blocks_.refactor(on, a);
  }

  /// lu_factor's status for each block. Unless it is 0, that block's part of a result is NaN.
  [[nodiscard]] Kokkos::View<const int*, memory_space> status() const { return blocks_.status(); }

  /// Solves with each block: z = M^-1 r. The two may be the same View. Throws std::invalid_argument if one has another
  /// length than the matrix.
  template <class On, class R, class Z>
  void apply(On&& on, const R& r, const Z& z) const {
    const detail::ProfilingRegion region("tessel::BlockJacobi::apply");
    blocks_.apply(on, r, z);
  }

 private:
  detail::sparse::BlockFactors<T, memory_space> blocks_;
};

template <class On, class Crs, class Sizes>
BlockJacobi(On&&, const Crs&, const Sizes&) -> BlockJacobi<detail::sparse::EntryOf<Crs>, detail::SpaceOf<On>>;

}  // namespace tessel
