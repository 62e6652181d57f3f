// Looks over a call's offsets or indices on the device, before the call's other kernels trust them.
#pragma once

#include <tessel/core/any_integers.hpp>
#include <tessel/tile/fault.hpp>
#include <tessel/tile/map.hpp>

namespace tessel::detail {

/// What the integers must be: each in [least, most], and in ascending order if that is asked.
struct IntegerLimits {
  i64 least;
  i64 most;
  bool ascending;
};

struct VetIntegers {
  AnyIntegers integers;
  IntegerLimits limits;
  DataFault fault;
  FaultRecord* faults;
  int* refusal;

  TESSEL_FUNCTION bool read(i64 i) const {
    const i64 value = integers[i];
    return value >= limits.least && value <= limits.most && !(limits.ascending && i > 0 && integers.descends_at(i));
  }

  TESSEL_FUNCTION void write(i64 /*i*/, bool good) const {
    if (!good) {
      report_fault(faults, fault);
      store_relaxed(refusal, 1);
    }
  }
};

/// Returns a word that later kernels of the call read: if it is not zero, they must do nothing.
template <class Exec>
const int* vet_integers(Workspace<Exec>& workspace, const AnyIntegers& integers, i64 n, const IntegerLimits& limits,
                        DataFault fault) {
  int* const refusal = workspace.refusal_word();
  map_indices(workspace, "tessel::vet::clear", 1, CountUp{{refusal, 1, sizeof(int)}});
  map_indices(workspace, "tessel::vet::integers", n,
              VetIntegers{integers, limits, fault, workspace.fault_record(), refusal});
  return refusal;
}

}  // namespace tessel::detail
