// Banded systems on a CPU. A thread takes whole systems, or a few sides of one. The LU of a few wide ones is shared.
#include <tessel/detail/banded/cpu.hpp>

#include "banded/narrow.hpp"
#include "banded/substitution.hpp"
#include "lu/each_scalar.hpp"
#include "lu/share_items.hpp"

namespace tessel::detail::banded {
namespace {

constexpr const char* factor_label = "tessel::banded::factor";

i64 products_of(const lu::Band& band) { return i64{band.lower} * (i64{band.lower} + band.upper); }

template <class T>
class BandLu {
 public:
  explicit BandLu(const lu::FactorJob<T>& job)
      : plain_(products_of(job.band) <= tuning::cpu::plain_products<T>),
        layout_(job.band, job.a.rows, kernels<T>().strip_cols) {}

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
      kernels<T>().factor_strip(strips, strip, lu::after(scratch, panel_bytes()));
    }
    return chain.total().status;
  }

  int factor_together(const CpuTeams& teams, const lu::FactorJob<T>& job, i64 system, void* panels,
                      std::size_t scratch_bytes) const {
    CpuChain<Progress> chain({});
    const StripJob<T> strips = strip_job(job, system, panels, chain);
    teams.share(factor_label, ceil_div(job.a.cols, layout_.cols), scratch_bytes,
                [&](i64 strip, void* scratch) { kernels<T>().factor_strip(strips, static_cast<int>(strip), scratch); });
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

/// An item is some sides of the systems that are staged together.
template <class T>
class SolveFromFactors {
 public:
  SolveFromFactors(const CpuTeams& teams, const lu::SubstituteJob<T>& job, bool conjugated)
      : job_(job),
        a_(job.transposed ? job.a.transposed() : job.a),
        sides_(static_cast<int>(ceil_div(job.b.cols, job.count >= teams.concurrency() ? 1 : teams.concurrency()))),
        staging_(a_, job.band, job.b, job.count, teams.concurrency()),
        substitution_(staging_, a_, job.b, job.band, {job.transposed, conjugated}) {}

  [[nodiscard]] std::size_t scratch_bytes() const { return substitution_.scratch_bytes() + staging_.bytes(); }

  void run(const CpuTeams& teams) const {
    const i64 parts = ceil_div(job_.b.cols, sides_);
    const i64 work = staging_.systems() * sides_ * a_.rows * (2 * i64{job_.band.lower} + job_.band.upper + 1);
    lu::share_items(teams, "tessel::banded::substitute", ceil_div(job_.count, staging_.systems()) * parts, work,
                    scratch_bytes(), [&](i64 item, void* scratch) {
                      solve(item / parts * staging_.systems(), static_cast<int>(item % parts * sides_), scratch);
                    });
  }

 private:
  void solve(i64 first, int left, void* scratch) const {
    const auto count = static_cast<int>(min(staging_.systems(), job_.count - first));
    const Matrices<T> b = job_.b.from(first).block(0, left, job_.b.rows, min(sides_, job_.b.cols - left));
    staging_.run(a_.from(first), b, first, count, lu::after(scratch, substitution_.scratch_bytes()),
                 [&](const Matrices<const T>& a, const Matrices<T>& x) {
                   for (int i = 0; i < count; ++i) {
                     substitution_.solve(a[i], job_.pivots[first + i].column(0), x[i], scratch);
                   }
                 });
  }

  lu::SubstituteJob<T> job_;
  Matrices<const T> a_;
  int sides_;
  Staging<T> staging_;
  Substitution<T> substitution_;
};

/// A thread solves a system while its factors are in the cache.
template <class T>
void solve_apart(const CpuTeams& teams, const lu::FactorJob<T>& job, const Matrices<T>& b) {
  const BandLu<T> band_lu(job);
  const Staging<T> staging(job.a.read_only(), job.band, b, job.count, teams.concurrency());
  const Substitution<T> substitution(staging, job.a.read_only(), b, job.band, {});
  const std::size_t bytes = max(band_lu.panel_bytes() + band_lu.strip_bytes(), substitution.scratch_bytes());
  const i64 group = staging.systems();
  const auto solve = [&](i64 item, void* scratch) {
    lu::FactorJob<T> part = job.part(item * group, min(group, job.count - item * group));
    staging.run(job.a.from(item * group), b.from(item * group), item * group, static_cast<int>(part.count),
                lu::after(scratch, bytes), [&](const Matrices<T>& a, const Matrices<T>& x) {
                  part.a = a;
                  for (i64 i = 0; i < part.count; ++i) {
                    const int status = band_lu.factor_alone(part, i, scratch);
                    substitution.solve(a[i].read_only(), part.pivots[i].column(0).read_only(), x[i], scratch);
                    part.status[i] = lu::status_with_solution(status, x[i]);
                  }
                });
  };
  lu::share_items(teams, factor_label, ceil_div(job.count, group), group * job.a.rows * (products_of(job.band) + 8),
                  bytes + staging.bytes(), solve);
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

/// Threads that factor complex runs side by side lose more to the lines that they share than a copy costs.
template <class T>
bool stages_narrow(const CpuTeams& teams, const lu::FactorJob<T>& job, const Matrices<T>& b) {
  return !is_real<T> && teams.concurrency() > 1 &&
         job.count >= teams.concurrency() * tuning::cpu::least_staged_narrow &&
         Staging<T>(job.a.read_only(), job.band, b, job.count, teams.concurrency()).systems() > 1;
}

/// A narrow window of complex doubles spills. With contiguous columns and no side, plain elimination is quicker.
template <class T>
bool outgrows_registers(const lu::FactorJob<T>& job, const Matrices<T>& b) {
  return sizeof(T) > sizeof(double) && job.a.row_stride == 1 && b.cols == 0;
}

}  // namespace

template <class T>
void cpu_banded_factor_and_solve(CpuTeams& teams, const lu::FactorJob<T>& job, const Matrices<T>& b) {
  if (is_narrow(job.band) && !stages_narrow(teams, job, b) && !outgrows_registers(job, b)) {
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
