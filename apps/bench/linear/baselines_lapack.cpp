#include "bench/linear/baselines.hpp"

#if TESSEL_BENCH_LAPACK

// Fortran takes everything by address, and after that the length of each string.
using Address = const void*;
using Getrf = void(Address, Address, void*, Address, int*, int*);
using Getrs = void(Address, Address, Address, Address, Address, Address, void*, Address, int*, std::size_t);
using Gbtrf = void(Address, Address, Address, Address, void*, Address, int*, int*);
using Gbtrs = void(Address, Address, Address, Address, Address, Address, Address, Address, void*, Address, int*,
                   std::size_t);
using Gemm = void(Address, Address, Address, Address, Address, Address, Address, Address, Address, Address, Address,
                  void*, Address, std::size_t, std::size_t);
using Gemv = void(Address, Address, Address, Address, Address, Address, Address, Address, Address, void*, Address,
                  std::size_t);
using Gtsv = void(Address, Address, void*, void*, void*, void*, Address, int*);

// NOLINTBEGIN(readability-identifier-naming): LAPACK's names
extern "C" {
Getrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;
Getrs sgetrs_, dgetrs_, cgetrs_, zgetrs_;
Gbtrf sgbtrf_, dgbtrf_, cgbtrf_, zgbtrf_;
Gbtrs sgbtrs_, dgbtrs_, cgbtrs_, zgbtrs_;
Gemm sgemm_, dgemm_, cgemm_, zgemm_;
Gemv sgemv_, dgemv_, cgemv_, zgemv_;
Gtsv sgtsv_, dgtsv_, cgtsv_, zgtsv_;
}
// NOLINTEND(readability-identifier-naming)

namespace tessel::bench {
namespace {

template <class T>
T one_of(Scalar scalar, T s, T d, T c, T z) {
  return scalar == Scalar::s ? s : scalar == Scalar::d ? d : scalar == Scalar::c ? c : z;
}

void* element(Scalar scalar, void* array, std::int64_t index) {
  return static_cast<char*>(array) + index * one_of(scalar, 4, 8, 8, 16);
}

/// One of the systems, whose matrices have `rows` rows of storage.
RawSystems system_of(RawSystems s, std::int64_t system, int rows) {
  s.a = element(s.scalar, s.a, system * rows * s.n);
  s.b = element(s.scalar, s.b, system * s.sides * s.n);
  s.pivots += system * s.n;
  s.status += system;
  return s;
}

int band_rows(const RawSystems& s) { return 2 * s.lower_width + s.upper_width + 1; }

/// c -= l u, where l is m x m.
void subtract_product(Scalar scalar, int m, int cols, void* c, const void* l, const void* u) {
  static constexpr float floats[] = {-1, 0, 1, 0};
  static constexpr double doubles[] = {-1, 0, 1, 0};
  const auto number = [&](int i) { return one_of<Address>(scalar, floats + i, doubles + i, floats + i, doubles + i); };
  if (cols == 1) {
    one_of(scalar, sgemv_, dgemv_, cgemv_, zgemv_)("N", &m, &m, number(0), l, &m, u, &cols, number(2), c, &cols, 1);
  } else {
    one_of(scalar, sgemm_, dgemm_, cgemm_, zgemm_)("N", "N", &m, &cols, &m, number(0), l, &m, u, &m, number(2), c, &m,
                                                   1, 1);
  }
}

}  // namespace

void lapack_block_factor(const RawBlocks& systems, std::int64_t system) {
  RawSystems s = systems.diagonal;
  s.b = systems.upper;
  s.sides = s.n;
  const auto block = [&](void* all, std::int64_t i) { return element(s.scalar, all, i * s.n * s.n); };
  const std::int64_t last = (system + 1) * systems.blocks - 1;
  for (std::int64_t i = system * systems.blocks; i < last; ++i) {
    lapack_getrf(s, i);
    lapack_getrs(s, i);
    subtract_product(s.scalar, s.n, s.n, block(s.a, i + 1), block(systems.lower, i + 1), block(systems.upper, i));
  }
  lapack_getrf(s, last);
}

void lapack_block_solve(const RawBlocks& systems, std::int64_t system) {
  const RawSystems& s = systems.diagonal;
  const auto subtract = [&](std::int64_t i, void* blocks, std::int64_t other) {
    subtract_product(s.scalar, s.n, 1, element(s.scalar, s.b, i * s.n), element(s.scalar, blocks, i * s.n * s.n),
                     element(s.scalar, s.b, other * s.n));
  };
  const std::int64_t first = system * systems.blocks;
  lapack_getrs(s, first);
  for (std::int64_t i = first + 1; i < first + systems.blocks; ++i) {
    subtract(i, systems.lower, i - 1);
    lapack_getrs(s, i);
  }
  for (std::int64_t i = first + systems.blocks - 2; i >= first; --i) {
    subtract(i, systems.upper, i + 1);
  }
}

void lapack_getrf(const RawSystems& systems, std::int64_t system) {
  const RawSystems s = system_of(systems, system, systems.n);
  one_of(s.scalar, sgetrf_, dgetrf_, cgetrf_, zgetrf_)(&s.n, &s.n, s.a, &s.n, s.pivots, s.status);
}

void lapack_getrs(const RawSystems& systems, std::int64_t system) {
  const RawSystems s = system_of(systems, system, systems.n);
  one_of(s.scalar, sgetrs_, dgetrs_, cgetrs_, zgetrs_)(s.transposed ? "T" : "N", &s.n, &s.sides, s.a, &s.n, s.pivots,
                                                       s.b, &s.n, s.status, 1);
}

void lapack_gbtrf(const RawSystems& systems, std::int64_t system) {
  const int rows = band_rows(systems);
  const RawSystems s = system_of(systems, system, rows);
  one_of(s.scalar, sgbtrf_, dgbtrf_, cgbtrf_, zgbtrf_)(&s.n, &s.n, &s.lower_width, &s.upper_width, s.a, &rows, s.pivots,
                                                       s.status);
}

void lapack_gbtrs(const RawSystems& systems, std::int64_t system) {
  const int rows = band_rows(systems);
  const RawSystems s = system_of(systems, system, rows);
  one_of(s.scalar, sgbtrs_, dgbtrs_, cgbtrs_, zgbtrs_)(s.transposed ? "T" : "N", &s.n, &s.lower_width, &s.upper_width,
                                                       &s.sides, s.a, &rows, s.pivots, s.b, &s.n, s.status, 1);
}

void lapack_gtsv(const RawDiagonals& s, std::int64_t system) {
  const auto row = [&](void* array, int i) { return element(s.scalar, array, system * s.n + i); };
  const int sides = 1;
  int status = 0;
  one_of(s.scalar, sgtsv_, dgtsv_, cgtsv_, zgtsv_)(&s.n, &sides, row(s.diagonals[0], 1), row(s.diagonals[1], 0),
                                                   row(s.diagonals[2], 0), row(s.b, 0), &s.n, &status);
}

}  // namespace tessel::bench
#endif
