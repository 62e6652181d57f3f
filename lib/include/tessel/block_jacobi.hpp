// A block-Jacobi preconditioner. It is public through tessel/sparse.hpp.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tessel/context.hpp>
#include <tessel/detail/lu/dispatch.hpp>
#include <tessel/detail/sparse/rows.hpp>
#include <tessel/detail/sparse/validate.hpp>
#include <vector>

namespace tessel {
namespace detail {

struct DiagonalBlock {
  i64 number;
  i64 first_row;
  int rows;
};

/// Blocks of like size, padded with the identity to one order. An index of the steps below is one row of one of them.
template <class T>
struct BlockBatch {
  i64 count = 0;
  int order = 0;
  const DiagonalBlock* blocks = nullptr;
  T* factors = nullptr;  // by rows
  T* sides = nullptr;
  int* pivots = nullptr;
  int* status = nullptr;

  [[nodiscard]] i64 rows() const { return count * order; }
  /// The row of the sparse matrix, or -1 in the padding.
  TESSEL_FUNCTION i64 row_of(i64 index) const {
    const DiagonalBlock& block = blocks[index / order];
    return index % order < block.rows ? block.first_row + index % order : -1;
  }

  template <class Scalar>
  [[nodiscard]] FactorJob<Scalar> job() const {
    return {count,
            {{reinterpret_cast<Scalar*>(factors), order, order, order, 1}, i64{order} * order},
            {{pivots, order, 1}, order},
            {status},
            true};
  }
};

template <class T>
struct ExtractBlocks {
  BlockBatch<T> batch;
  SparseRows<T> rows;

  TESSEL_FUNCTION i64 read(i64 index) const { return batch.row_of(index); }
  TESSEL_FUNCTION void write(i64 index, i64 row) const {
    const DiagonalBlock block = batch.blocks[index / batch.order];
    T* const to = batch.factors + index * batch.order;
    for (int j = 0; j < batch.order; ++j) {
      to[j] = T(row < 0 && j == index % batch.order ? 1 : 0);
    }
    if (row >= 0) {
      rows.for_row(row, [&](i64 column, const T& value) {
        if (column >= block.first_row && column < block.first_row + block.rows) {
          to[column - block.first_row] = plus(to[column - block.first_row], value);
        }
      });
    }
  }
};

struct SpreadStatus {
  const DiagonalBlock* blocks;
  const int* from;
  int* to;

  TESSEL_FUNCTION int read(i64 slot) const { return from[slot]; }
  TESSEL_FUNCTION void write(i64 slot, int status) const { to[blocks[slot].number] = status; }
};

template <class T>
struct GatherSides {
  BlockBatch<T> batch;
  Strided<const T> from;

  TESSEL_FUNCTION i64 read(i64 index) const { return batch.row_of(index); }
  TESSEL_FUNCTION void write(i64 index, i64 row) const { batch.sides[index] = row >= 0 ? from[row] : T{}; }
};

template <class T>
struct ScatterSides {
  BlockBatch<T> batch;
  Strided<T> to;

  TESSEL_FUNCTION i64 read(i64 index) const { return batch.row_of(index); }
  TESSEL_FUNCTION void write(i64 index, i64 row) const {
    if (row >= 0) {
      to[row] = batch.status[index / batch.order] == 0 ? batch.sides[index] : nan_of<T>();
    }
  }
};

}  // namespace detail

/// The LU factors of the diagonal blocks of a square sparse matrix, in the memory of `Space`. It does not refer to the
/// matrix. Like a View, a copy shares its memory, so it serves one instance at a time.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class BlockJacobi {
 public:
  using memory_space = typename Space::memory_space;

  /// The blocks have these numbers of rows, in order. Throws std::invalid_argument unless each is positive, and
  /// together they cover the matrix. It waits, and throws as refactor does.
  template <class On, class Crs>
  BlockJacobi(On&& on, const Crs& a, const std::vector<int>& block_sizes) : rows_(a.numRows()) {
    lay_out(block_sizes);
    refactor(on, a);
  }

  /// Blocks of one size, of which the last may be shorter.
  template <class On, class Crs>
  BlockJacobi(On&& on, const Crs& a, int block_size) : BlockJacobi(on, a, even_sizes(a.numRows(), block_size)) {}

  /// Takes the blocks of another matrix of the same order. Rows need not be sorted, and repeated entries add up.
  /// It first waits, and throws std::runtime_error, with the old factors kept, if a column or a row offset is out of
  /// range, or if an earlier call met bad data.
  template <class On, class Crs>
  void refactor(On&& on, const Crs& a) const {
    using Exec = detail::SpaceOf<On>;
    static_assert(std::is_same_v<detail::EntryOf<Crs>, T>, "tessel::BlockJacobi: the matrix must hold its type");
    if (a.numRows() != rows_ || a.numCols() != rows_) {
      detail::throw_invalid("BlockJacobi", "the matrix is ", a.numRows(), " x ", a.numCols(), " but must be ", rows_,
                            " x ", rows_);
    }
    auto&& workspace = workspace_on(on);
    detail::validate_matrix(workspace, a);
    workspace.wait();
    for (const detail::BlockBatch<T>& batch : batches_) {
      detail::for_each_index(workspace, "tessel::sparse::extract", batch.rows(),
                             detail::ExtractBlocks<T>{batch, detail::sparse_rows(a)});
      detail::run_solve(workspace, batch.template job<detail::ScalarOn<Exec, T>>());
      detail::for_each_index(workspace, "tessel::sparse::status", batch.count,
                             detail::SpreadStatus{batch.blocks, batch.status, status_.data()});
    }
  }

  /// lu_factor's status for each block. Unless it is 0, that block's part of a result is NaN.
  [[nodiscard]] Kokkos::View<const int*, memory_space> status() const { return status_; }

  /// Solves with each block: z = M^-1 r. The two may be the same View. Throws std::invalid_argument if one has another
  /// length than the matrix.
  template <class On, class R, class Z>
  void apply(On&& on, const R& r, const Z& z) const {
    using Exec = detail::SpaceOf<On>;
    using Scalar = detail::ScalarOn<Exec, T>;
    static_assert(detail::is_input<R, 1> && detail::is_output<Z, 1> && std::is_same_v<detail::ElementOf<R>, T> &&
                      std::is_same_v<detail::ElementOf<Z>, T> && detail::can_reach<Exec, R, Z>,
                  "tessel::BlockJacobi::apply takes rank-1 Views of its type that the execution space can access, and "
                  "writes the second");
    if (detail::length(r) != rows_ || detail::length(z) != rows_) {
      detail::throw_invalid("BlockJacobi::apply", "r has ", r.size(), " elements and z has ", z.size(),
                            ", but the matrix has ", rows_, " rows");
    }
    auto&& workspace = workspace_on(on);
    for (const detail::BlockBatch<T>& batch : batches_) {
      detail::for_each_index(workspace, "tessel::sparse::gather", batch.rows(),
                             detail::GatherSides<T>{batch, detail::strided<const T>(r)});
    }
    for (const detail::BlockBatch<T>& batch : batches_) {
      auto job = detail::substitution_after(
          batch.template job<Scalar>(),
          {{reinterpret_cast<Scalar*>(batch.sides), batch.order, 1, 1, batch.order}, batch.order});
      job.status = {};
      detail::run_substitute(workspace, job);
    }
    for (const detail::BlockBatch<T>& batch : batches_) {
      detail::for_each_index(workspace, "tessel::sparse::scatter", batch.rows(),
                             detail::ScatterSides<T>{batch, detail::strided<T>(z)});
    }
  }

 private:
  template <class Element>
  using Array = Kokkos::View<Element*, memory_space>;

  template <class On>
  static decltype(auto) workspace_on(On& on) {
    static_assert(Kokkos::SpaceAccessibility<detail::SpaceOf<On>, memory_space>::accessible,
                  "tessel::BlockJacobi: the execution space cannot access it");
    return detail::workspace_of(on);
  }

  static std::vector<int> even_sizes(detail::i64 rows, int size) {
    if (size < 1) {
      detail::throw_invalid("BlockJacobi", "a block cannot have ", size, " rows");
    }
    std::vector<int> sizes(rows / size, size);
    if (rows % size != 0) {
      sizes.push_back(static_cast<int>(rows % size));
    }
    return sizes;
  }

  template <class Element>
  static Array<Element> allocate(detail::i64 size) {
    return Array<Element>(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("tessel::preconditioner")), size);
  }

  /// Blocks share a batch if they share a kernel: up to each power of two, and from 64 on, to each multiple of 32.
  void lay_out(const std::vector<int>& sizes) {
    std::map<detail::i64, std::vector<detail::DiagonalBlock>> by_class;
    detail::i64 row = 0;
    for (std::size_t number = 0; number < sizes.size(); row += sizes[number++]) {
      const int size = sizes[number];
      if (size < 1) {
        detail::throw_invalid("BlockJacobi", "block ", number, " cannot have ", size, " rows");
      }
      by_class[size <= 64 ? detail::ceil_log2(detail::max(size, 4)) : 4 + detail::ceil_div(size, 32)].push_back(
          {static_cast<detail::i64>(number), row, size});
    }
    if (row != rows_) {
      detail::throw_invalid("BlockJacobi", "the blocks have ", row, " rows in all but the matrix has ", rows_);
    }

    std::vector<detail::DiagonalBlock> blocks;
    detail::i64 padded_rows = 0;
    detail::i64 entries = 0;
    for (const auto& [size_class, members] : by_class) {
      detail::BlockBatch<T>& batch = batches_.emplace_back();
      for (const detail::DiagonalBlock& block : members) {
        blocks.push_back(block);
        batch.order = detail::max(batch.order, block.rows);
        ++batch.count;
      }
      padded_rows += batch.rows();
      entries += batch.rows() * batch.order;
    }
    const auto count = static_cast<detail::i64>(blocks.size());
    blocks_ = allocate<detail::DiagonalBlock>(count);
    numbers_ = allocate<T>(entries + padded_rows);
    integers_ = allocate<int>(padded_rows + count);
    status_ = allocate<int>(count);
    Kokkos::deep_copy(blocks_, Kokkos::View<const detail::DiagonalBlock*, Kokkos::HostSpace>(blocks.data(), count));
    hand_out_memory();
  }

  void hand_out_memory() {
    const detail::DiagonalBlock* blocks = blocks_.data();
    T* numbers = numbers_.data();
    int* integers = integers_.data();
    for (detail::BlockBatch<T>& batch : batches_) {
      batch.blocks = std::exchange(blocks, blocks + batch.count);
      batch.factors = std::exchange(numbers, numbers + batch.rows() * batch.order);
      batch.sides = std::exchange(numbers, numbers + batch.rows());
      batch.pivots = std::exchange(integers, integers + batch.rows());
      batch.status = std::exchange(integers, integers + batch.count);
    }
  }

  detail::i64 rows_;
  std::vector<detail::BlockBatch<T>> batches_;
  Array<detail::DiagonalBlock> blocks_;
  Array<T> numbers_;
  Array<int> integers_;
  Array<int> status_;
};

template <class On, class Crs, class Sizes>
BlockJacobi(On&&, const Crs&, const Sizes&) -> BlockJacobi<detail::EntryOf<Crs>, detail::SpaceOf<On>>;

}  // namespace tessel
