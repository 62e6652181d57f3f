// Takes the sums of ghosts out of a ScatterSums, and adds them to their owners'. Each is a step of team/for_each.hpp.
#pragma once

#include <tessel/detail/mpi/moves.hpp>
#include <tessel/detail/scatter/carry.hpp>
#include <tessel/detail/scatter/table.hpp>

namespace tessel::detail::mpi {

/// The elements of some rows, with the last index fastest whatever the layout.
struct SumPlaces {
  scatter::Table table;
  RowPlaces rows;

  TESSEL_FUNCTION i64 operator[](i64 element) const {
    i64 place = 0;
    TESSEL_UNROLL
    for (int d = scatter::max_rank - 1; d > 0; --d) {
      if (d < table.rank && d >= rows.dimensions) {
        place += element % table.extents[d] * table.strides[d];
        element /= table.extents[d];
      }
    }
    return place + rows[element];
  }
};

/// It leaves zeros.
struct TakeSums {
  SumPlaces places;
  Wide* steps;

  TESSEL_FUNCTION void operator()(i64 i) const {
    const i64 place = places[i];
    Wide total{0, 0};
    for (int copy = 0; copy < places.table.copies; ++copy) {
      total = total + places.table.sums(copy)[place].steps();
      places.table.sums(copy)[place] = {0, 0};
    }
    steps[i] = total;
  }
};

/// Several ghosts may have one owner.
struct AddSums {
  SumPlaces places;
  const Wide* steps;

  TESSEL_FUNCTION void operator()(i64 i) const {
    using scatter::FixedSum;
    const Wide total = steps[i];
    if (scatter::Scale::overflows(total)) {
      store_relaxed(&places.table.header->bad, 1U);
    } else if ((total.low | total.high) != 0) {
      FixedSum* const sum = places.table.sums(0) + places[i];
      const FixedSum parts = FixedSum::of(total);
      if (FixedSum::is_full(add_relaxed(&sum->high, parts.high))) {
        store_relaxed(&places.table.header->bad, 1U);
      }
      if (FixedSum::is_full(add_relaxed(&sum->low, parts.low))) {
        scatter::carry(sum);
      }
    }
  }
};

}  // namespace tessel::detail::mpi
