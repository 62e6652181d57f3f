// Kokkos Kernels must run on Reference what it would run on a GPU.
// clang-format off
#include <tessel/check.hpp>  // first: it declares Reference's nested loops
// clang-format on

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <KokkosKernels_ExecSpaceUtils.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

namespace tessel::kokkos_kernels {
namespace {

TEST(KokkosKernels, TakesReferenceForAGpu) {
  const auto type = KokkosKernels::Impl::kk_get_exec_space_type<Reference>();
  EXPECT_EQ(type, KokkosKernels::Impl::Exec_CUDA);
  EXPECT_GT(KokkosKernels::Impl::kk_get_suggested_vector_size(100, 3200, type), 1);
  EXPECT_NE(KokkosKernels::Impl::kk_get_exec_space_type<Kokkos::Serial>(), type);
}

/// On a CPU, it gives each row to one thread of a range.
TEST(KokkosKernels, MultipliesBySparseRowsInTeams) {
  using Device = Reference::device_type;
  using Matrix = KokkosSparse::CrsMatrix<double, int, Device, void, int>;
  constexpr int rows = 40;
  const Report report = check("spmv", [](const Reference& /*exec*/, Outputs& /*out*/) {
    const Matrix::row_map_type::non_const_type offsets("offsets", rows + 1);
    const Matrix::index_type::non_const_type columns("columns", rows * rows);
    const Matrix::values_type values("values", rows * rows);
    const Kokkos::View<double*, Device> x("x", rows);
    for (int entry = 0; entry < rows * rows; ++entry) {
      offsets(entry / rows + 1) = entry + 1;
      columns(entry) = entry % rows;
      values(entry) = x(entry % rows) = 2;
    }
    // The result is the input too. The report shows who met that race.
    KokkosSparse::spmv("N", 1.0, Matrix("a", rows, rows, rows * rows, values, offsets, columns), x, 0.0, x);
  });
  ASSERT_THAT(report, has_fault(Fault::race));
  EXPECT_THAT(report.findings[0].witnesses.at(0).thread, testing::StartsWith("team "));
}

}  // namespace
}  // namespace tessel::kokkos_kernels
