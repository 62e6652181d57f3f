#include "bench/linear/dense_rows.hpp"

namespace tessel::bench {

void add_dense_rows(Plan& plan) {
  for_each_scalar_and_space([&](auto scalar, auto exec) { add_dense_rows_of<decltype(scalar), decltype(exec)>(plan); });
}

}  // namespace tessel::bench
