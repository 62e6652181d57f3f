// Banded systems on a CPU. A thread takes whole systems, or a few sides of one. The LU of a few wide ones is shared.
#include <tessel/detail/banded/cpu.hpp>
#include <tessel/detail/banded/storage.hpp>

#include "banded/narrow.hpp"
#include "banded/substitution.hpp"
#include "lu/cpu/staging.hpp"
#include "lu/each_scalar.hpp"
#include "lu/share_items.hpp"

namespace tessel::detail::banded {
namespace {

constexpr const char* factor_label = "tessel::banded::factor";

i64 products_of(const lu::Band& band) { return i64{band.lower} * (i64{band.lower} + band.upper); }

/// The band storage that holds these matrices: the inverse of `unskewed`.
template <class T>
Matrices<T> storage_of(const Matrices<T>& a, const lu::Band& band) {
  const int reach = band.lower + band.upper;
  return {{&a(-reach, 0), band.lower + reach + 1, a.cols, a.row_stride, a.row_stride + a.col_stride}, a.stride};
}

/// Staging counts the entries of a matrix that has as many rows as b, which the storage's transpose does.
template <class T>
lu::Staging<T> staging_for(const CpuTeams& teams, i64 count, const Matrices<const T>& storage, const Matrices<T>& b) {
  return {storage.transposed(), b, count / teams.concurrency()};
}

/// A matrix with the strides that Staging will give to its copy.
template <class T>
Matrix<T> as_staged(const lu::Staging<std::remove_const_t<T>>& staging, const Matrix<T>& a) {
  const bool down = a.column_major();
  return staging.systems() == 1 ? a : Matrix<T>{a.data, a.rows, a.cols, down ? 1 : a.cols, down ? a.rows : 1};
}

template <class T>
class BandLu {
 public:
  explicit BandLu(const lu::FactorJob<T>& job)
      : plain_(products_of(job.band) <= tuning::cpu::plain_products),
        layout_(job.band, job.a.rows, lu::kernels<T>().band.strip_cols) {}

  [[nodiscard]] std::size_t panel_bytes() const { return plain_ ? 0 : layout_.panels * layout_.panel.bytes(); }
  [[nodiscard]] std::size_t strip_bytes() const { return plain_ ? 0 : layout_.strip.bytes(); }

  /// Returns the status. `scratch` has room for the panels and a strip.
  int factor_alone(const lu::FactorJob<T>& job, i64 system, void* scratch) const {
    if (plain_) {
      return eliminate_band(SingleThread(), job.a[system], job.pivots[system].column(0), job.pivoting, job.band);
    }
    CpuChain<Progress> chain({});
    const StripJob<T> strips = strip_job(job, system, scratch, chain);
    for (int strip = 0; strip * layout_.cols < job.a.cols; ++strip) {
      lu::kernels<T>().band.factor_strip(strips, strip, lu::after(scratch, panel_bytes()));
    }
    return chain.total().status;
  }

  int factor_together(const CpuTeams& teams, const lu::FactorJob<T>& job, i64 system, void* panels,
                      std::size_t scratch_bytes) const {
    CpuChain<Progress> chain({});
    const StripJob<T> strips = strip_job(job, system, panels, chain);
    teams.share(factor_label, ceil_div(job.a.cols, layout_.cols), scratch_bytes, [&](i64 strip, void* scratch) {
      lu::kernels<T>().band.factor_strip(strips, static_cast<int>(strip), scratch);
    });
    return chain.total().status;
  }

 private:
  StripJob<T> strip_job(const lu::FactorJob<T>& job, i64 system, void* panels, CpuChain<Progress>& chain) const {
    return {job.a[system], job.pivots[system].column(0), job.pivoting, job.band,
            layout_,       static_cast<char*>(panels),   chain};
  }

  bool plain_;
  StripLayout<T> layout_;
};

/// An item is a few sides of one system, or all sides of the systems that are staged together.
template <class T>
class SolveFromFactors {
 public:
  SolveFromFactors(const CpuTeams& teams, const lu::SubstituteJob<T>& job, bool conjugated)
      : job_(with_storage(job)),
        sides_(static_cast<int>(job.count >= teams.concurrency() ? job.b.cols
                                                                 : ceil_div(job.b.cols, teams.concurrency()))),
        staging_(staging_for(teams, job.count, job_.a, job.b)),
        substitution_(as_staged<const T>(staging_, job_.a), as_staged<T>(staging_, job.b), job.band,
                      {job.transposed, conjugated}) {}

  [[nodiscard]] std::size_t scratch_bytes() const { return substitution_.scratch_bytes() + staging_.bytes(); }

  void run(const CpuTeams& teams) const {
    const i64 parts = ceil_div(job_.b.cols, sides_);
    const i64 group = staging_.systems();
    lu::share_items(teams, "tessel::banded::substitute", ceil_div(job_.count, group) * parts,
                    group * sides_ * job_.a.rows * job_.a.cols, scratch_bytes(), [&](i64 item, void* scratch) {
                      const i64 first = item / parts * group;
                      const auto left = static_cast<int>(item % parts * sides_);
                      lu::SubstituteJob<T> part = job_;
                      part.count = min(group, job_.count - first);
                      part.a = job_.a.from(first);
                      part.b = job_.b.from(first).block(0, left, job_.b.rows, min(sides_, job_.b.cols - left));
                      staging_.substitute(part, lu::after(scratch, substitution_.scratch_bytes()),
                                          [&](const lu::SubstituteJob<T>& held) { solve(held, first, scratch); });
                    });
  }

 private:
  static lu::SubstituteJob<T> with_storage(lu::SubstituteJob<T> job) {
    job.a = storage_of(job.transposed ? job.a.transposed() : job.a, job.band);
    return job;
  }

  void solve(const lu::SubstituteJob<T>& held, i64 first, void* scratch) const {
    const Matrices<const T> a = unskewed(held.a, held.band);
    for (i64 system = 0; system < held.count; ++system) {
      substitution_.solve(a[system], job_.pivots[first + system].column(0), held.b[system], scratch);
    }
  }

  lu::SubstituteJob<T> job_;  // whose `a` is the storage
  int sides_;
  lu::Staging<T> staging_;
  Substitution<T> substitution_;
};

/// A thread solves a system while its factors are in the cache.
template <class T>
void solve_apart(const CpuTeams& teams, lu::FactorJob<T> job, const Matrices<T>& b) {
  const BandLu<T> band_lu(job);
  const i64 work = job.a.rows * (products_of(job.band) + 8);
  job.a = storage_of(job.a, job.band);
  const lu::Staging<T> staging = staging_for(teams, job.count, job.a.read_only(), b);
  const Substitution<T> substitution(as_staged<const T>(staging, job.a.read_only()), as_staged<T>(staging, b), job.band,
                                     {});
  const std::size_t bytes = max(band_lu.panel_bytes() + band_lu.strip_bytes(), substitution.scratch_bytes());
  const i64 group = staging.systems();
  const auto solve = [&](lu::FactorJob<T> held, const Matrices<T>& x, void* scratch) {
    held.a = unskewed(held.a, held.band);
    for (i64 system = 0; system < held.count; ++system) {
      const int status = band_lu.factor_alone(held, system, scratch);
      substitution.solve(held.a[system].read_only(), held.pivots[system].column(0).read_only(), x[system], scratch);
      held.status[system] = lu::status_with_solution(status, x[system]);
    }
  };
  lu::share_items(teams, factor_label, ceil_div(job.count, group), group * work, bytes + staging.bytes(),
                  [&](i64 item, void* scratch) {
                    staging.factor(job.part(item * group, min(group, job.count - item * group)), b.from(item * group),
                                   lu::after(scratch, bytes),
                                   [&](const auto& held, const auto& x) { solve(held, x, scratch); });
                  });
}

/// The first launch takes the scratch of all, so that none can fail once the band has changed.
template <class T>
void solve_together(CpuTeams& teams, const lu::FactorJob<T>& job, const Matrices<T>& b) {
  const BandLu<T> band_lu(job);
  const SolveFromFactors<T> solve(teams, substitution_within_band(job, b), false);
  void* const panels = teams.workspace(band_lu.panel_bytes());
  for (i64 system = 0; system < job.count; ++system) {
    job.status[system] =
        band_lu.factor_together(teams, job, system, panels, max(band_lu.strip_bytes(), solve.scratch_bytes()));
  }
  if (b.cols > 0) {
    solve.run(teams);
    for (i64 system = 0; system < job.count; ++system) {
      job.status[system] = lu::status_with_solution(job.status[system], b[system]);
    }
  }
}

}  // namespace

template <class T>
void cpu_banded_factor_and_solve(CpuTeams& teams, const lu::FactorJob<T>& job, const Matrices<T>& b) {
  if (is_narrow(job.band)) {
    factor_and_solve_narrow(teams, job, b);
  } else if (job.count < teams.concurrency() && products_of(job.band) >= tuning::cpu::shared_products) {
    solve_together(teams, job, b);
  } else {
    solve_apart(teams, job, b);
  }
}

template <class T>
void cpu_banded_substitute(CpuTeams& teams, const lu::SubstituteJob<T>& job, bool conjugated) {
  if (job.failed()) {
    return;
  }
  if (is_narrow(job.band)) {
    substitute_narrow(teams, job, conjugated);
  } else {
    SolveFromFactors<T>(teams, job, conjugated).run(teams);
  }
}

#define TESSEL_INSTANTIATE(T)                                                                        \
  template void cpu_banded_factor_and_solve(CpuTeams&, const lu::FactorJob<T>&, const Matrices<T>&); \
  template void cpu_banded_substitute(CpuTeams&, const lu::SubstituteJob<T>&, bool);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::banded
