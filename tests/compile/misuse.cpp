// Must not compile. Each line gives exactly one error, which holds the text after "expect:". A container of Views gets
// a second, after the one that says what to pass.
#include <Kokkos_DualView.hpp>
#include <Kokkos_DynRankView.hpp>
#include <Kokkos_OffsetView.hpp>
#include <string>
#include <tessel/tessel.hpp>

template <class Data>
using View = Kokkos::View<Data, Kokkos::HostSpace>;

struct Triple {
  float x, y, z;
};

void misuse(const Kokkos::Serial& on, const Kokkos::HostSpace& memory) {
  const View<int*> ints;
  const View<double*> reals;
  const View<double**> a;
  const View<int> status;
  const tessel::IntegerBins bins{0, 4};
  const auto add = [](int, tessel::Sum&) {};
  const auto test = [](int) { return true; };
  double total = 0;
  tessel::sort(on, View<const int*>());                          // expect: sort: keys must be a writable
  tessel::sort(memory, ints);                                    // expect: instance or a tessel::Context
  tessel::sort(on, View<Triple*>());                             // expect: unless a comparator is given
  tessel::sort(on, reals, 5);                                    // expect: the comparator must take two keys
  tessel::sort_by_key(on, ints, status);                         // expect: sort_by_key: values must be
  tessel::segmented_sort(on, reals, ints);                       // expect: segmented_sort: offsets must be
  tessel::permute(on, reals, ints);                              // expect: permute: permutation must be
  tessel::permute(on, ints, status);                             // expect: Bundle takes Views of rank 1 or more
  tessel::bin_offsets(on, reals, ints);                          // expect: bin_offsets: sorted_keys must be
  tessel::argsort(on, ints, reals);                              // expect: argsort: permutation must be
  tessel::histogram(on, reals, bins, ints);                      // expect: IntegerBins for integer samples
  tessel::histogram(on, ints, bins, View<short*>());             // expect: histogram: counts must be
  tessel::weighted_histogram(on, ints, reals, bins, ints);       // expect: weighted_histogram: sums must be
  (void)tessel::sum(on, View<Triple*>());                        // expect: sum: values must be
  tessel::sum(on, reals, status);                                // expect: sum: total must be
  (void)tessel::dot(on, reals, a);                               // expect: dot: x and y must be
  tessel::parallel_sum(on, "", 5, add, status);                  // expect: parallel_sum takes 1 to 8 results
  tessel::parallel_sum(on, "", 0.5, add, total);                 // expect: parallel_sum: range must be
  tessel::parallel_sum(on, "", 5, add, total, total);            // expect: a tessel::Sum& for each result
  tessel::digest(on, ints, status);                              // expect: digest: result must be
  tessel::inclusive_scan(on, a, a);                              // expect: in must be a rank-1 View
  tessel::inclusive_scan(on, reals, ints);                       // expect: a scan adds integers into integers
  tessel::exclusive_scan(on, reals, reals, 0, 5);                // expect: op must take and give out
  tessel::segmented_reduce(on, reals, reals, reals);             // expect: segmented_reduce: offsets must be
  tessel::segmented_reduce(on, ints, a, reals);                  // expect: must both have rank 1 or 2
  tessel::segmented_reduce(on, ints, reals, ints);               // expect: a reduction adds integers into integers
  tessel::reduce_by_key(on, ints, reals, reals, reals, status);  // expect: keys and unique_keys must be
  tessel::find_all(on, 5, test, reals, status);                  // expect: find_all: indices must be
  tessel::copy_if(on, 5, reals, reals, status);                  // expect: must take a row
  tessel::remove_if(on, test, reals, ints);                      // expect: count must be a writable rank-0
  tessel::bin_by_key(on, reals, ints, a);                        // expect: bin_by_key: cell must be
  tessel::ScatterSums(on, a, 1).contribute(on, reals);           // expect: contribute and drain take a writable
  tessel::ScatterSums(on, a, 1).access()(1) += 1;                // expect: an integer index for each dimension
  tessel::parallel_deposit(on, "", 5, test, tessel::ScatterSums(on, a, 1));  // expect: and the sums' Accumulator&
  tessel::views(View<std::string*>());                                       // expect: specialise tessel::copy_as_bytes
  tessel::sort(on, Kokkos::DualView<int*, Kokkos::HostSpace>());             // expect: of a DualView, pass view_device
  // expect: sort: keys must be a writable
  tessel::sort(on, Kokkos::Experimental::OffsetView<int*, Kokkos::HostSpace>());  // expect: of an OffsetView, pass view
  // expect: sort: keys must be a writable
  tessel::views(Kokkos::DynRankView<int, Kokkos::HostSpace>());  // expect: assign a DynRankView to a Kokkos::View
  // expect: Bundle takes Views of rank 1 or more
  tessel::lu_factor(on, reals, ints, status);                        // expect: lu_factor: a must be
  tessel::solve(on, a, View<float*>(), status);                      // expect: solve: b must be
  tessel::one_norm(on, a, status);                                   // expect: one_norm: norm must be
  tessel::lu_condition(on, a, 1.0, reals);                           // expect: lu_condition: rcond must be
  (void)tessel::lu_condition(on, a, ints);                           // expect: lu_condition: norm must be
  tessel::tournament_select(on, a, ints);                            // expect: tournament_select: fitness must be
  tessel::tournament_select(on, ints, ints, 5);                      // expect: the comparator must take two elements
  tessel::fill_normal(on, ints, 0, 1);                               // expect: fill_normal takes a writable
  tessel::random_permutation(on, reals);                             // expect: random_permutation takes
  tessel::run_tasks(on, "", a, 0);                                   // expect: run_tasks: first_tasks must be
  tessel::tiling_of(a, 8);                                           // expect: tiling_of takes a View
  tessel::log(2);                                                    // expect: log takes float or double
  tessel::log10(2);                                                  // expect: log10 takes float or double
  tessel::log1p(2);                                                  // expect: log1p takes float or double
  tessel::expm1(2);                                                  // expect: expm1 takes float or double
  tessel::cbrt(2);                                                   // expect: cbrt takes float or double
  tessel::tanh(2);                                                   // expect: tanh takes float or double
  tessel::erf(2);                                                    // expect: erf takes float or double
  tessel::pow(2.0, 3);                                               // expect: pow takes two floats or two doubles
  tessel::atan2(1.0F, 2.0);                                          // expect: atan2 takes two floats or two doubles
  tessel::Random(1).uniforms<int, 2>();                              // expect: uniforms gives float or double
  tessel::Random(1).normals<int, 2>();                               // expect: normals gives float or double
  tessel::Random(1).exponential<int>();                              // expect: exponential gives float or double
  tessel::banded_factor(on, a, 1, 1, reals, status);                 // expect: banded_factor: pivots and status must be
  tessel::tridiagonal_solve(on, reals, reals, ints, reals, status);  // expect: lower, diagonal and upper must be
}

void misuse_blocks(const Kokkos::Serial& on, const View<double***>& a, const View<float***>& floats,
                   const View<int**>& pivots, const View<double**>& b, const View<int>& status) {
  tessel::block_tridiagonal_factor(on, a, a, floats, pivots,
                                   status);                      // expect: must be Views of one type
  tessel::block_tridiagonal_factor(on, a, a, a, b, status);      // expect: block_tridiagonal_factor: pivots and
  tessel::block_tridiagonal_solve(on, floats, a, a, pivots, b);  // expect: must be as block_tridiagonal_factor
  tessel::block_tridiagonal_solve(on, a, a, a, pivots, floats);  // expect: block_tridiagonal_solve: b must be
}
