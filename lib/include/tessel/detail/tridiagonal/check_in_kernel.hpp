// The test of sensitivity.hpp, for a solve in a user's kernel. Its workspace is often scratch, which has no room for
// the changes of every part's link. So the test is a pass of its own before the solve, in the same memory, and only the
// links from the first join upwards are stored. It gives the status that a call from the host does.
#pragma once

#include <tessel/detail/tridiagonal/phases.hpp>

namespace tessel::detail::tridiagonal {

/// Sets the status if any row is not dominant.
template <class T>
struct FindWeakRows {
  TridiagonalJob<T> job;

  TESSEL_FUNCTION void operator()(i64 i) const {
    T row[4];
    job[0].load(static_cast<int>(i), row);
    job.report(0, is_dominant(row) ? 0 : 1);
  }
};

/// Makes a link of the first level above the parts, straight from their rows.
template <class T>
struct JoinParts : PartitionedJob<T, true> {
  using Base = PartitionedJob<T, true>;

  typename Base::Level level;

  TESSEL_FUNCTION void operator()(i64 number) const {
    const auto place = Base::Place::numbered(*this, number, level.links);
    const int first = place.index() * Base::joined;
    const int end = min(first + Base::joined, Base::bottom(this->job.n()).links);
    bool usable = true;
    const auto note = [&](const Dual<T>& pivot) { usable = usable && is_usable_pivot(pivot); };
    Link<Dual<T>> link{};
    TESSEL_UNROLL_BY(1)
    for (int part = first; part < end; ++part) {
      const Link<Dual<T>> next = link_of(part, note);
      if (part == first) {
        link = next;
      } else {
        join_link(link, next, [&](int k, const Dual<T>(&row)[7]) { note(row[k]); });
      }
    }
    if (level.links > 1) {
      place.store(level, link);
    } else {
      const auto ring = closed_ring(link);  // one part's workspace could not hold the link
      note(ring.rows[0][0]);
      note(ring.rows[1][1]);
    }
    this->job.report(0, usable ? 0 : 1);
  }

 private:
  template <class Note>
  TESSEL_FUNCTION Link<Dual<T>> link_of(int index, const Note& note) const {
    const TridiagonalSystem<T> system = this->job[0];
    const Part part(index, system.n);
    T row[4];
    bool dominant = true;
    TESSEL_UNROLL_BY(1)
    for (int i = 0; i < part.size && dominant; ++i) {
      system.load(part.first + i, row);
      dominant = is_dominant(row);
    }
    const auto perturbed_row = [&](int i, Dual<T>(&perturbed)[4]) {
      system.load(part.first + i, row);
      perturb_row(row, dominant ? 0 : tuning::perturbation(system.n), perturbed);
    };
    return eliminate_part<Dual<T>>(perturbed_row, part.size,
                                   [&](int /*i*/, const Dual<T>(&pivots)[6]) { note(pivots[0]); });
  }
};

/// Solves one partitioned system. The phases of a group have no labels.
template <class Run, class T>
TESSEL_FUNCTION void check_and_solve(const Run& run, const TridiagonalJob<T>& job, T* workspace) {
  TridiagonalJob<T> matrix = job;
  matrix.b = {};
  run("", 1, ClearStatus<T>{job});
  run("", job.n(), FindWeakRows<T>{matrix});
  const bool has_weak_row = job.status_of(0) != 0;
  run("", 0, ClearStatus<T>{job});  // all have read the status before it changes
  if (has_weak_row) {
    run("", 1, ClearStatus<T>{job});
    const PartitionedJob<T, true> all{matrix, workspace};
    auto level = all.bottom(job.n()).above();
    level.start = 0;
    run("", level.links, JoinParts<T>{all, level});
    const bool closed = level.links == 1;
    level = join_upwards(run, all, level, 1);
    run("", closed ? 0 : 1, CloseRing<T, true>{all, level});
  }
  run_partitioned(run, PartitionedJob<T, false>{job, workspace});
}

}  // namespace tessel::detail::tridiagonal
