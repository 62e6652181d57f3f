// The baselines for linear systems. Each is defined only if the build found its library; see bench/baselines.hpp.
#pragma once

#include <cstdint>

#include "bench/baselines.hpp"

namespace tessel::bench {

/// By the letters of LAPACK's names.
enum class Scalar { s, d, c, z };

/// Column-major matrices and right-hand sides, one after another. Pivots count from 1.
struct RawSystems {
  Scalar scalar;
  int count;
  int n;
  int sides;
  void* a;
  int* pivots;
  void* b;
  int* status;
  bool transposed = false;
  /// Those of matrices in band storage.
  int lower_width = 0;
  int upper_width = 0;
};

/// For one matrix. cuSOLVER's pivots have 64 bits.
ReadyCall cusolver_getrf(const RawSystems& system, std::int64_t* pivots);
ReadyCall cusolver_getrs(const RawSystems& system, const std::int64_t* pivots);
ReadyCall cublas_getrf_batched(const RawSystems& systems);
ReadyCall cublas_getrs_batched(const RawSystems& systems);

/// Each works on one of the systems.
void lapack_getrf(const RawSystems& systems, std::int64_t system);
void lapack_getrs(const RawSystems& systems, std::int64_t system);
void lapack_gbtrf(const RawSystems& systems, std::int64_t system);
void lapack_gbtrs(const RawSystems& systems, std::int64_t system);

/// Block-tridiagonal systems one after another, with column-major blocks and one right-hand side.
struct RawBlocks {
  int count;
  int blocks;
  RawSystems diagonal;  // as count * blocks dense systems
  void* lower;
  void* upper;
};

/// The block Thomas algorithm for one of the systems, as a loop of gemm, gemv, getrf and getrs.
void lapack_block_factor(const RawBlocks& systems, std::int64_t system);
void lapack_block_solve(const RawBlocks& systems, std::int64_t system);

/// Systems by their diagonals, the lowest first, which a baseline may overwrite.
struct RawDiagonals {
  Scalar scalar;
  int count;
  int n;
  void* diagonals[5];
  void* b;
};

/// gtsvInterleavedBatch, by the Thomas algorithm or with pivoting.
ReadyCall cusparse_interleaved(const RawDiagonals& systems, bool pivoting);
/// gtsv2StridedBatch, which does not pivot.
ReadyCall cusparse_strided(const RawDiagonals& systems);
/// gtsv2, which pivots, for one system.
ReadyCall cusparse_gtsv2(const RawDiagonals& system);
/// gpsvInterleavedBatch, for five diagonals.
ReadyCall cusparse_gpsv(const RawDiagonals& systems);
void lapack_gtsv(const RawDiagonals& systems, std::int64_t system);

}  // namespace tessel::bench
