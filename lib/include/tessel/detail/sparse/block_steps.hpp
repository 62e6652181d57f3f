// Steps that move numbers between a sparse system and the dense batches of its diagonal blocks.
#pragma once

#include <tessel/detail/lu/job.hpp>
#include <tessel/detail/sparse/rows.hpp>

namespace tessel::detail::sparse {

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
  [[nodiscard]] lu::FactorJob<Scalar> job() const {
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

/// A CPU's GatherSides and ScatterSides. An index is a whole block, which spares them a division for each row.
template <class T>
struct GatherBlocks {
  GatherSides<T> step;

  TESSEL_FUNCTION void operator()(i64 slot) const {
    const DiagonalBlock block = step.batch.blocks[slot];
    T* const side = step.batch.sides + slot * step.batch.order;
    for (int i = 0; i < step.batch.order; ++i) {
      side[i] = i < block.rows ? step.from[block.first_row + i] : T{};
    }
  }
};

template <class T>
struct ScatterBlocks {
  ScatterSides<T> step;

  TESSEL_FUNCTION void operator()(i64 slot) const {
    const DiagonalBlock block = step.batch.blocks[slot];
    const T* const side = step.batch.sides + slot * step.batch.order;
    const bool is_solved = step.batch.status[slot] == 0;
    for (int i = 0; i < block.rows; ++i) {
      step.to[block.first_row + i] = is_solved ? side[i] : nan_of<T>();
    }
  }
};

}  // namespace tessel::detail::sparse
