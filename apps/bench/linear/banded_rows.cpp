#include "bench/linear/banded_rows.hpp"

namespace tessel::bench {

void add_banded_rows(Plan& plan) {
  for_each_scalar_and_space(
      [&](auto scalar, auto exec) { add_banded_rows_of<decltype(scalar), decltype(exec)>(plan); });
}

}  // namespace tessel::bench
