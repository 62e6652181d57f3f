#include "bench/linear/in_kernel_rows.hpp"

namespace tessel::bench {

void add_in_kernel_rows(Plan& plan) {
  for_each_scalar_and_space(
      [&](auto scalar, auto exec) { add_in_kernel_rows_of<decltype(scalar), decltype(exec)>(plan); });
}

}  // namespace tessel::bench
