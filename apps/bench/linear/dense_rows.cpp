#include "bench/linear/dense_rows.hpp"

namespace tessel::bench {

void add_dense_rows(Plan& plan) {
  for_each_scalar_and_space([&](auto scalar, auto exec) { add_dense_rows_of<decltype(scalar), decltype(exec)>(plan); });
}

Contest dense_contest(const std::string& space, Scalar scalar, int n, int sides, bool transposed) {
  Contest contest;
  for_each_scalar_and_space([&](auto zero, auto exec) {
    if (scalar_of<decltype(zero)> == scalar && exec.name() == space) {
      contest = contest_of<DenseWork<decltype(zero), decltype(exec)>>(
          DenseShape{1, n, Order::columns, sides, transposed}, 0.0);
    }
  });
  return contest;
}

}  // namespace tessel::bench
