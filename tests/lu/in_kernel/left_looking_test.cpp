// A GPU's lone thread, whose code a host otherwise reaches only within a check.
#include <gtest/gtest.h>

#include <tessel/detail/lu/in_kernel_job.hpp>
#include <tessel/detail/lu/left_looking.hpp>

#include "lu/plain_lu.hpp"

namespace tessel::test {
namespace {

template <class T>
detail::Matrix<T> matrix_of(Dense<T>& a) {
  return {a.entries.data(), a.rows, a.cols, 1, a.rows};
}

/// The status, the pivots, and the bytes of the factors and of the solutions.
template <class T, class Group>
auto outcome(const Group& group, Dense<T> a, bool pivoting) {
  namespace lu = detail::lu;
  std::vector<int> pivots(std::min(a.rows, a.cols));
  Dense<T> b = random_matrix<T>(a.rows, a.rows == a.cols ? 2 : 0, 3);
  const int status = lu::run_unblocked(group, lu::FactorOne<T>{matrix_of(a), {pivots.data()}, matrix_of(b), pivoting});
  for (const bool transposed : {false, true}) {
    const auto factors = matrix_of(a).read_only();
    if (b.cols > 0) {
      lu::substitute<Group, T>(group, transposed ? factors.transposed() : factors, {pivots.data()}, matrix_of(b),
                               transposed);
    }
  }
  a.entries.insert(a.entries.end(), b.entries.begin(), b.entries.begin() + (status == 0 ? b.entries.size() : 0));
  return std::tuple(status, pivots,
                    std::string(reinterpret_cast<const char*>(a.entries.data()), a.entries.size() * sizeof(T)));
}

template <class T>
void check_shapes() {
  for (const auto& [rows, cols] : {std::pair{0, 0}, {1, 1}, {4, 4}, {8, 8}, {9, 9}, {27, 27}, {19, 6}, {6, 19}}) {
    Dense<T> a = random_matrix<T>(rows, cols);
    for (const int turn : {0, 1, 2}) {
      for (int i = 0; i < rows && turn == 2; ++i) {
        a(i, cols / 2) = T{};
      }
      EXPECT_TRUE(outcome(detail::lu::LoneThread(), a, turn != 1) == outcome(detail::SingleThread(), a, turn != 1))
          << rows << " x " << cols << ", turn " << turn;
    }
  }
}

TEST(LeftLooking, HasTheBitsOfTheUnblockedLu) {
  check_shapes<double>();
  check_shapes<Kokkos::complex<double>>();
}

}  // namespace
}  // namespace tessel::test
