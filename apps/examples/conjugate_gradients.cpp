// Solves a symmetric positive definite system by conjugate gradients, with and without a block-Jacobi preconditioner.
//
//   conjugate-gradients MATRIX.mtx      such as 494_bus of the SuiteSparse Matrix Collection
#include <KokkosBlas1_dot.hpp>
#include <cstdio>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <tessel/sparse.hpp>

#include "cli/io/formats.hpp"
#include "common/crs.hpp"

namespace gradients {

using Exec = Kokkos::DefaultExecutionSpace;
using Matrix = tessel::app::Crs<double, Exec>;
using Vector = Kokkos::View<double*, Matrix::device_type>;

Matrix read_matrix(const char* path) {
  tessel::cli::ReadOptions options;
  options.use = tessel::cli::Use::square_matrix;  // so a coordinate file stays sparse
  options.remarks = &std::cerr;
  const tessel::cli::Array array = tessel::cli::read_array(path, options);
  if (array.shape.size() != 2 || array.shape[0] != array.shape[1]) {
    throw std::invalid_argument("the matrix must be square");
  }
  const std::size_t n = array.shape[0];
  const std::vector<double> values = tessel::cli::converted<double>(array.elements);
  tessel::app::RowEntries<double> rows(n);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const std::size_t position = array.positions ? (*array.positions)[k] : k;
    if (values[k] != 0) {
      rows[position / n].emplace_back(static_cast<int>(position % n), values[k]);
    }
  }
  return tessel::app::make_crs<Exec>(rows, static_cast<int>(n));
}

/// Starts from x = 0. precondition(r, z) sets z. Returns whether the residual fell by ten orders.
template <class Precondition>
bool solve(const char* name, const Matrix& a, const Vector& b, const Precondition& precondition) {
  const Vector x("x", b.size());
  const Vector r("r", b.size());
  const Vector z("z", b.size());
  const Vector direction("direction", b.size());
  const Vector image("image", b.size());
  Kokkos::deep_copy(r, b);
  const double goal = 1e-20 * KokkosBlas::dot(b, b);
  double last = 1;
  int steps = 0;
  for (; steps < 20 * a.numRows() && KokkosBlas::dot(r, r) > goal; ++steps) {
    precondition(r, z);
    const double now = KokkosBlas::dot(r, z);
    KokkosBlas::axpby(1.0, z, now / last, direction);
    KokkosSparse::spmv("N", 1.0, a, direction, 0.0, image);
    const double distance = now / KokkosBlas::dot(direction, image);
    KokkosBlas::axpy(distance, direction, x);
    KokkosBlas::axpy(-distance, image, r);
    last = now;
  }
  std::printf("%s: %d steps, backward error %.1e\n", name, steps, tessel::backward_error(Exec(), a, x, b));
  return KokkosBlas::dot(r, r) <= goal;
}

bool run(const char* path) {
  const Matrix a = read_matrix(path);
  const Vector ones("ones", a.numRows());
  const Vector b("b", a.numRows());
  Kokkos::deep_copy(ones, 1.0);
  KokkosSparse::spmv("N", 1.0, a, ones, 0.0, b);

  tessel::Context ctx{Exec()};
  const tessel::BlockJacobi blocks(ctx, a, /*block_size=*/32);
  const bool plain =
      solve("no preconditioner", a, b, [](const Vector& r, const Vector& z) { Kokkos::deep_copy(z, r); });
  return solve("block Jacobi", a, b, [&](const Vector& r, const Vector& z) { blocks.apply(ctx, r, z); }) && plain;
}

}  // namespace gradients

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    if (argc != 2) {
      throw std::invalid_argument("give one Matrix Market file");
    }
    return gradients::run(argv[1]) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "conjugate-gradients: " << error.what() << '\n';
    return 2;
  }
}
