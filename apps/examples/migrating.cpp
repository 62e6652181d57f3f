// The calls of docs/migrating.md. It exits 0 if each gives what the call that it replaces would.
#include <Kokkos_Core.hpp>
#include <tessel/tessel.hpp>
#include <vector>

namespace migrating {

template <class T>
Kokkos::View<T*> on_device(const std::vector<T>& values) {
  Kokkos::View<T*> view("values", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

template <class T>
bool holds(const Kokkos::View<T*>& view, const std::vector<T>& expected) {
  std::vector<T> values(view.size());
  Kokkos::fence();
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()), view);
  return values == expected;
}

bool instead_of_bin_sort(tessel::Context<>& ctx) {
  const auto cell = on_device<int>({2, 0, 2, 1});
  const auto x = on_device<double>({0.7, 0.1, 0.8, 0.4});
  const auto id = on_device<int>({10, 11, 12, 13});
  const Kokkos::View<int*> offsets("offsets", 4);
  tessel::bin_by_key(ctx, cell, offsets, tessel::views(cell, x, id));
  return holds(id, {11, 13, 10, 12}) && holds(offsets, {0, 1, 2, 4});
}

void instead_of_cub(tessel::Context<>& ctx, int* d_keys, int* d_values, int n) {
  const Kokkos::View<int*> keys(d_keys, n);
  const Kokkos::View<int*> values(d_values, n);
  tessel::sort_by_key(ctx, keys, values, {tessel::Order::descending});
}

void instead_of_dgesv(tessel::Context<>& ctx, int n, double* a_data, int lda, double* b_data, int* info) {
  const Kokkos::View<double**, Kokkos::LayoutStride> a(a_data, Kokkos::LayoutStride(n, 1, n, lda));
  const Kokkos::View<double*> b(b_data, n);
  const Kokkos::View<int> status(info);
  tessel::solve(ctx, a, b, status);
  ctx.wait();
}

/// The factors of A = (0 5; -4 0), and then A^T x = b.
bool instead_of_transposed_dgetrs(tessel::Context<>& ctx) {
  const auto entries = on_device<double>({0, -4, 5, 0});
  const Kokkos::View<double**, Kokkos::LayoutLeft> a(entries.data(), 2, 2);
  const Kokkos::View<int*> pivots("pivots", 2);
  const auto b = on_device<double>({-8, 15});
  const Kokkos::View<int> status("status");
  tessel::lu_factor(ctx, a, pivots, status);
  tessel::lu_solve(ctx, a, pivots, b, {tessel::Transpose::transpose});
  return holds(b, {3, 2});
}

void instead_of_dgbsv(tessel::Context<>& ctx, int n, int kl, int ku, double* ab, int ldab, int* ipiv, double* b_data,
                      int* info) {
  const Kokkos::View<double**, Kokkos::LayoutLeft> band(ab, ldab, n);
  const Kokkos::View<int*> pivots(ipiv, n);
  const Kokkos::View<double*> b(b_data, n);
  const Kokkos::View<int> status(info);
  tessel::banded_factor(ctx, band, kl, ku, pivots, status);
  tessel::banded_solve(ctx, band, kl, ku, pivots, b);
}

/// The matrix (2 1 0; 4 4 2; 0 2 4), in both forms.
bool instead_of_dgbsv_and_dgtsv(tessel::Context<>& ctx) {
  const auto band = on_device<double>({99, 99, 2, 4, 99, 1, 4, 2, 99, 2, 4, 99});
  const auto pivots = on_device<int>({0, 0, 0});
  const auto x = on_device<double>({4, 18, 16});
  const auto info = on_device<int>({-1});
  instead_of_dgbsv(ctx, 3, 1, 1, band.data(), 4, pivots.data(), x.data(), info.data());

  const auto lower = on_device<double>({99, 4, 2});
  const auto diagonal = on_device<double>({2, 4, 4});
  const auto upper = on_device<double>({1, 2, 99});
  const auto b = on_device<double>({4, 18, 16});
  const Kokkos::View<int> status("status");
  tessel::tridiagonal_solve(ctx, lower, diagonal, upper, b, status);
  return holds(x, {1, 2, 3}) && holds(info, {0}) && holds(b, {1, 2, 3});
}

bool all_agree(tessel::Context<>& ctx) {
  const auto keys = on_device<int>({1, 3, 1, 2});
  const auto values = on_device<int>({0, 1, 2, 3});
  instead_of_cub(ctx, keys.data(), values.data(), 4);
  const auto a = on_device<double>({0, -4, 99, 5, 0, 99});
  const auto b = on_device<double>({15, -8});
  const auto info = on_device<int>({-1});
  instead_of_dgesv(ctx, 2, a.data(), 3, b.data(), info.data());
  return instead_of_bin_sort(ctx) && holds(values, {1, 3, 0, 2}) && holds(b, {2, 3}) && holds(info, {0}) &&
         instead_of_transposed_dgetrs(ctx) && instead_of_dgbsv_and_dgtsv(ctx);
}

}  // namespace migrating

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  tessel::Context ctx{Kokkos::DefaultExecutionSpace()};
  return migrating::all_agree(ctx) ? 0 : 1;
}
