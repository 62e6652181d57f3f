// The phases of a tridiagonal call on a narrow space.
#include <tessel/tridiagonal/phases.hpp>

#include "lu/each_scalar.hpp"
#include "lu/share_items.hpp"

namespace tessel::detail {
namespace {

struct NarrowPhases {
  static constexpr bool interleaves = false;
  const NarrowTeams& teams;
  i64 rows;  // of all items

  template <class Step>
  void operator()(const char* label, i64 count, const Step& step) const {
    constexpr i64 work_of_a_row = 16;
    share_items(teams, label, count, ceil_div(rows, larger<i64>(count, 1)) * work_of_a_row, 0,
                [&](i64 i, void* /*scratch*/) { step(i); });
  }
};

}  // namespace

template <class T>
void narrow_tridiagonal(NarrowTeams& teams, const TridiagonalCall<T>& call) {
  call(NarrowPhases{teams, call.job.items() * call.job.n()});
}

#define TESSEL_INSTANTIATE(T) template void narrow_tridiagonal(NarrowTeams&, const TridiagonalCall<T>&);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail
