// Block Jacobi as batches of dense LU. Blocks of like size are padded to one order and share a batch. `refactor`
// extracts them and calls getrf; `apply` gathers the right-hand sides, calls getrs, and scatters the solutions.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/lu/dispatch.hpp>
#include <tessel/detail/sparse/arguments.hpp>
#include <tessel/detail/sparse/block_steps.hpp>
#include <utility>
#include <vector>

namespace tessel::detail::sparse {

inline std::vector<int> even_sizes(i64 rows, int size) {
  if (size < 1) {
    throw_invalid("BlockJacobi", "a block cannot have ", size, " rows");
  }
  std::vector<int> sizes(rows / size, size);
  if (rows % size != 0) {
    sizes.push_back(static_cast<int>(rows % size));
  }
  return sizes;
}

template <class T, class MemorySpace>
class BlockFactors {
 public:
  /// On a GPU it fences the instance.
  template <class On>
  BlockFactors(On& on, i64 rows, const std::vector<int>& block_sizes) : rows_(rows) {
    auto&& workspace = workspace_on(on);
    lay_out(workspace.exec(), block_sizes);
  }

  template <class On, class Crs>
  void refactor(On& on, const Crs& a) const {
    using Exec = SpaceOf<On>;
    static_assert(std::is_same_v<EntryOf<Crs>, T>, "tessel::BlockJacobi: the matrix must hold its type");
    if (a.numRows() != rows_ || a.numCols() != rows_) {
      throw_invalid("BlockJacobi", "the matrix is ", a.numRows(), " x ", a.numCols(), " but must be ", rows_, " x ",
                    rows_);
    }
    auto&& workspace = workspace_on(on);
    validate_matrix(workspace, a);
    workspace.wait();
    for (const BlockBatch<T>& batch : batches_) {
      for_each_index(workspace, "tessel::sparse::extract", batch.rows(), ExtractBlocks<T>{batch, sparse_rows(a)});
      lu::run_factor_and_solve(workspace, batch.template job<lu::ScalarOn<Exec, T>>());
      for_each_index(workspace, "tessel::sparse::status", batch.count,
                     SpreadStatus{batch.blocks, batch.status, status_.data()});
    }
  }

  [[nodiscard]] Kokkos::View<const int*, MemorySpace> status() const { return status_; }

  template <class On, class R, class Z>
  void apply(On& on, const R& r, const Z& z) const {
    using Exec = SpaceOf<On>;
    using Scalar = lu::ScalarOn<Exec, T>;
    static_assert(is_input<R, 1> && is_output<Z, 1> && std::is_same_v<ElementOf<R>, T> &&
                      std::is_same_v<ElementOf<Z>, T> && can_reach<Exec, R, Z>,
                  "tessel::BlockJacobi::apply takes rank-1 Views of its type that the execution space can access, and "
                  "writes the second");
    if (length(r) != rows_ || length(z) != rows_) {
      throw_invalid("BlockJacobi::apply", "r has ", r.size(), " elements and z has ", z.size(), ", but the matrix has ",
                    rows_, " rows");
    }
    auto&& workspace = workspace_on(on);
    for (const BlockBatch<T>& batch : batches_) {
      move_sides<GatherBlocks<T>>(workspace, "tessel::sparse::gather", GatherSides<T>{batch, strided<const T>(r)});
    }
    for (const BlockBatch<T>& batch : batches_) {
      auto job = lu::substitution_after(
          batch.template job<Scalar>(),
          {{reinterpret_cast<Scalar*>(batch.sides), batch.order, 1, 1, batch.order}, batch.order});
      job.status = {};
      lu::run_substitute(workspace, job);
    }
    for (const BlockBatch<T>& batch : batches_) {
      move_sides<ScatterBlocks<T>>(workspace, "tessel::sparse::scatter", ScatterSides<T>{batch, strided<T>(z)});
    }
  }

 private:
  template <class Element>
  using Array = Kokkos::View<Element*, MemorySpace>;

  template <class On>
  static Workspace<SpaceOf<On>> workspace_on(On& on) {
    static_assert(Kokkos::SpaceAccessibility<SpaceOf<On>, MemorySpace>::accessible,
                  "tessel::BlockJacobi: the execution space cannot access it");
    return workspace_of(on);
  }

  template <class ByBlocks, class Exec, class ByRows>
  static void move_sides(Workspace<Exec>& workspace, const char* label, const ByRows& step) {
    if constexpr (is_gpu<Exec>) {
      for_each_index(workspace, label, step.batch.rows(), step);
    } else {
      for_each_index(workspace, label, step.batch.count, ByBlocks{step}, ceil_div(light_cpu_grain, step.batch.order));
    }
  }

  template <class Element, class Exec>
  static Array<Element> allocate(const Exec& exec, i64 size) {
    return Array<Element>(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string("tessel::preconditioner")),
                          size);
  }

  /// Blocks share a batch if they share a kernel: up to each power of two, and from 64 on, to each multiple of 32.
  template <class Exec>
  void lay_out(const Exec& exec, const std::vector<int>& sizes) {
    std::map<i64, std::vector<DiagonalBlock>> by_class;
    i64 row = 0;
    for (std::size_t number = 0; number < sizes.size(); row += sizes[number++]) {
      const int size = sizes[number];
      if (size < 1) {
        throw_invalid("BlockJacobi", "block ", number, " cannot have ", size, " rows");
      }
      by_class[size <= 64 ? ceil_log2(max(size, 4)) : 4 + ceil_div(size, 32)].push_back(
          {static_cast<i64>(number), row, size});
    }
    if (row != rows_) {
      throw_invalid("BlockJacobi", "the blocks have ", row, " rows in all but the matrix has ", rows_);
    }

    std::vector<DiagonalBlock> blocks;
    i64 padded_rows = 0;
    i64 entries = 0;
    for (const auto& [size_class, members] : by_class) {
      BlockBatch<T>& batch = batches_.emplace_back();
      for (const DiagonalBlock& block : members) {
        blocks.push_back(block);
        batch.order = max(batch.order, block.rows);
        ++batch.count;
      }
      padded_rows += batch.rows();
      entries += batch.rows() * batch.order;
    }
    const auto count = static_cast<i64>(blocks.size());
    blocks_ = allocate<DiagonalBlock>(exec, count);
    numbers_ = allocate<T>(exec, entries + padded_rows);
    integers_ = allocate<int>(exec, padded_rows + count);
    status_ = allocate<int>(exec, count);
    if constexpr (Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible) {
      std::copy(blocks.begin(), blocks.end(), blocks_.data());  // Kokkos would do this on its default host space
    } else {
      Kokkos::deep_copy(exec, blocks_, Kokkos::View<const DiagonalBlock*, Kokkos::HostSpace>(blocks.data(), count));
      exec.fence();
    }
    hand_out_memory();
  }

  void hand_out_memory() {
    const DiagonalBlock* blocks = blocks_.data();
    T* numbers = numbers_.data();
    int* integers = integers_.data();
    for (BlockBatch<T>& batch : batches_) {
      batch.blocks = std::exchange(blocks, blocks + batch.count);
      batch.factors = std::exchange(numbers, numbers + batch.rows() * batch.order);
      batch.sides = std::exchange(numbers, numbers + batch.rows());
      batch.pivots = std::exchange(integers, integers + batch.rows());
      batch.status = std::exchange(integers, integers + batch.count);
    }
  }

  i64 rows_;
  std::vector<BlockBatch<T>> batches_;
  Array<DiagonalBlock> blocks_;
  Array<T> numbers_;
  Array<int> integers_;
  Array<int> status_;
};

}  // namespace tessel::detail::sparse
