// Kokkos makes some atomics of a lock and plain accesses, for sizes that vary with its release. All must be clean.
// clang-format off
#include <tessel/check.hpp>  // first: it declares Reference's nested loops
// clang-format on

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <tessel/sums.hpp>

#include "check/corpus/corpus.hpp"
#include "check/serials_results.hpp"

namespace tessel::features {

using corpus::Array;
using corpus::loop;

/// On OpenMP these run through the checker's callbacks, on real threads.
template <class Exec>
void contended_atomics(const Exec& exec, int n, Outputs& out) {
  const Array<Exec, long> longs("longs", 3);
  const Array<Exec, double> reals("reals", 2);
  const Array<Exec, short> shorts("shorts", 2);
  const Array<Exec, Kokkos::complex<double>> complexes("complexes", 1);
  const auto stored = corpus::unwritten<Exec>("stored", 1);
  Kokkos::parallel_for(
      "atomics", loop(exec, n), KOKKOS_LAMBDA(int i) {
        Kokkos::atomic_add(&longs(0), long{i});
        Kokkos::atomic_fetch_max(&longs(1), long{i % 1000});
        Kokkos::atomic_fetch_min(&longs(1), 5000L);
        long seen = longs(2);
        for (long assumed = seen + 1; seen != assumed;) {
          assumed = seen;
          seen = Kokkos::atomic_compare_exchange(&longs(2), assumed, assumed + 3);
        }
        Kokkos::atomic_add(&reals(i % 2), 0.25);
        Kokkos::atomic_add(&shorts(i % 2), static_cast<short>(i % 64 < 2 ? 1 : 0));
        Kokkos::atomic_add(&complexes(0), Kokkos::complex<double>(1, -2));
        Kokkos::atomic_exchange(&stored(0), 4);
      });
  out.add("longs", longs);
  out.add("reals", reals);
  out.add("shorts", shorts);
  out.add("complexes", complexes);
  out.add("stored", stored);
}

TEST(Atomics, OfEverySize) {
  expect_serials_results([](auto exec, Outputs& out) { contended_atomics(exec, 20000, out); });
}

/// Each iteration takes two of many locks, which Kokkos 3 and 4 change under locks of their own.
template <class Exec>
void small_locks(const Exec& exec, Outputs& out) {
  const Array<Exec, short> locks("locks", 256);
  const Array<Exec> counts("counts", 256);
  Kokkos::parallel_for(
      "locks", loop(exec, 1000), KOKKOS_LAMBDA(int i) {
        for (int taken = 0; taken < 2;) {
          const int own = (taken == 0 ? i : i * 37 / 11) % 256;
          if (Kokkos::atomic_compare_exchange(&locks(own), short{0}, short{1}) == 0) {
            Kokkos::memory_fence();
            counts(own) += 1;
            Kokkos::memory_fence();
            Kokkos::atomic_exchange(&locks(own), short{0});
            ++taken;
          }
        }
      });
  out.add("counts", counts);
}

TEST(Atomics, ManyLocksOfTwoBytes) {
  expect_serials_results([](auto exec, Outputs& out) { small_locks(exec, out); });
}

void add_to_sums_of_the_host(const Reference& exec, Outputs& out) {
  const ExactSums sums(Kokkos::Serial(), 2);
  Kokkos::parallel_for(
      "add", loop(exec, 200), KOKKOS_LAMBDA(int i) { sums.add(i % 2, 0.5); });
  exec.fence();
  EXPECT_EQ(sums.value(1), 50);
  out.add("sum", sums.value(0));
}

/// Sums for each host thread would be shared by all threads of a kernel on Reference.
TEST(Atomics, ExactSumsThatWereMadeOnAHostSpace) {
  const Report report = check("sums", [](const Reference& exec, Outputs& out) { add_to_sums_of_the_host(exec, out); });
  EXPECT_THAT(report.findings, testing::IsEmpty());
}

template <class T>
class AtomicsOf : public testing::Test {};
using Words = testing::Types<short, int, Kokkos::complex<double>>;
TYPED_TEST_SUITE(AtomicsOf, Words, );

template <class T, class Exec>
void failing_swaps(const Exec& exec, Outputs& out) {
  const Array<Exec, T> words("words", 8);
  Kokkos::parallel_for(
      "swaps", loop(exec, 200), KOKKOS_LAMBDA(int i) {
        if (i % 3 == 0) {
          Kokkos::atomic_exchange(&words(i % 8), T(1));
        } else {
          Kokkos::atomic_compare_exchange(&words(i % 8), T(2), T(3));
        }
      });
  out.add("words", words);
}

TYPED_TEST(AtomicsOf, ASwapThatFailsIsStillAtomic) {
  expect_serials_results([](auto exec, Outputs& out) { failing_swaps<TypeParam>(exec, out); });
}

template <class T, class Exec>
void swap_loops(const Exec& exec, Outputs& out) {
  const Array<Exec, T> words("words", 8);
  Kokkos::parallel_for(
      "loops", loop(exec, 200), KOKKOS_LAMBDA(int i) {
        T seen = words(i % 8);
        for (T assumed(-1); seen != assumed;) {
          assumed = seen;
          seen = Kokkos::atomic_compare_exchange(&words(i % 8), assumed, static_cast<T>(assumed + T(1)));
        }
      });
  out.add("words", words);
}

TYPED_TEST(AtomicsOf, APlainLoadMayOpenASwapLoop) {
  expect_serials_results([](auto exec, Outputs& out) { swap_loops<TypeParam>(exec, out); });
}

template <class T, class Exec>
void first_stores(const Exec& exec, Outputs& out) {
  const Array<Exec, T> words(Kokkos::view_alloc(Kokkos::WithoutInitializing, "words"), 8);
  Kokkos::parallel_for(
      "stores", loop(exec, 200), KOKKOS_LAMBDA(int i) {
#if KOKKOS_VERSION >= 30700
        if (i % 2 == 0) {
          Kokkos::atomic_store(&words(i % 8), T(1));
          return;
        }
#endif
        Kokkos::atomic_exchange(&words(i % 8), T(1));
      });
  out.add("words", words);
}

TYPED_TEST(AtomicsOf, AStoreMayBeTheFirstWrite) {
  expect_serials_results([](auto exec, Outputs& out) { first_stores<TypeParam>(exec, out); });
}

template <class T, class Exec>
void load_then_exchange(const Exec& exec, Outputs& out) {
  const Array<Exec, T> words("words", 8);
  Kokkos::parallel_for(
      "exchanges", loop(exec, 200), KOKKOS_LAMBDA(int i) {
        const T seen = words(i % 8);
        Kokkos::atomic_exchange(&words(i % 8), static_cast<T>(seen + T(1)));
      });
  out.add("words", words);
}

TYPED_TEST(AtomicsOf, APlainLoadBeforeAnExchangeRaces) {
  EXPECT_THAT(check("exchanges", [](auto exec, Outputs& out) { load_then_exchange<TypeParam>(exec, out); }),
              has_fault(Fault::race));
}

}  // namespace tessel::features
