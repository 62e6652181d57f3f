// Plain formulas, in a program that links Tessel::strict_fp. On each real space they must have the digests of the
// golden cases that round every product.
#include <Kokkos_Core.hpp>
#include <complex>
#include <type_traits>

#include "golden/pinned.hpp"
#include "golden/product_cases.hpp"
#include "tally.hpp"

namespace tessel::test {

struct PlainSums {
  template <class Real>
  KOKKOS_FUNCTION static Kokkos::Array<Real, 2> of(const Real* a, const Real* b, const Real* c) {
    return {{a[0] * b[0] - c[0], a[1] * b[1] + c[1]}};
  }
};

struct KokkosComplexProduct {
  template <class Real>
  KOKKOS_FUNCTION static Kokkos::Array<Real, 2> of(const Real* a, const Real* b, const Real* /*c*/) {
    const Kokkos::complex<Real> product = Kokkos::complex<Real>(a[0], a[1]) * Kokkos::complex<Real>(b[0], b[1]);
    return {{product.real(), product.imag()}};
  }
};

/// A GPU has no std::complex, so it is given Kokkos's.
struct StandardComplexProduct {
  template <class Real>
  KOKKOS_FUNCTION static Kokkos::Array<Real, 2> of(const Real* a, const Real* b, [[maybe_unused]] const Real* c) {
#if TESSEL_HOST_PASS
    const std::complex<Real> product = std::complex<Real>(a[0], a[1]) * std::complex<Real>(b[0], b[1]);
    return {{product.real(), product.imag()}};
#else
    return KokkosComplexProduct::of(a, b, c);
#endif
  }
};

template <class Exec>
void compare_formulas_on(Tally& tally) {
  Context context{Exec()};
  app::CaseList<Exec> list(context);
  app::add_product_cases(list);
  app::add_formula_case<PlainSums>(list, "rounded_product.sums for a * b + c");
  app::add_formula_case<KokkosComplexProduct>(list, "rounded_product.complex for Kokkos::complex");
  app::add_formula_case<StandardComplexProduct>(list, "rounded_product.complex for std::complex");
  const app::Digests pinned = app::pinned_digests();
  for (const app::GoldenCase& golden : list.cases()) {
    tally.expect(golden.run() == pinned.at(golden.name.substr(0, golden.name.find(' '))), "the digest of ", golden.name,
                 ", on ", Exec::name());
  }
}

}  // namespace tessel::test

int main(int argc, char** argv) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  tessel::test::Tally tally;
  tessel::test::compare_formulas_on<Host>(tally);
#ifdef KOKKOS_ENABLE_SERIAL
  if (!std::is_same_v<Kokkos::Serial, Host>) {
    tessel::test::compare_formulas_on<Kokkos::Serial>(tally);
  }
#endif
  if (!std::is_same_v<Kokkos::DefaultExecutionSpace, Host>) {
    tessel::test::compare_formulas_on<Kokkos::DefaultExecutionSpace>(tally);
  }
  return tally.exit_status();
}
