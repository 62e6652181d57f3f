#include "bench/linear/baselines.hpp"

#if TESSEL_BENCH_LAPACK

// Fortran takes everything by address, and after that the length of each string.
using Address = const void*;
using Getrf = void(Address, Address, void*, Address, int*, int*);
using Getrs = void(Address, Address, Address, Address, Address, Address, void*, Address, int*, std::size_t);
using Gbtrf = void(Address, Address, Address, Address, void*, Address, int*, int*);
using Gbtrs = void(Address, Address, Address, Address, Address, Address, Address, Address, void*, Address, int*,
                   std::size_t);
using Gtsv = void(Address, Address, void*, void*, void*, void*, Address, int*);

// NOLINTBEGIN(readability-identifier-naming): LAPACK's names
extern "C" {
Getrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;
Getrs sgetrs_, dgetrs_, cgetrs_, zgetrs_;
Gbtrf sgbtrf_, dgbtrf_, cgbtrf_, zgbtrf_;
Gbtrs sgbtrs_, dgbtrs_, cgbtrs_, zgbtrs_;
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

}  // namespace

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
