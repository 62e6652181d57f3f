#include <algorithm>
#include <cmath>
#include <tessel/lu.hpp>

#include "bench/rivals.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {

template <class Exec>
class LuWork {
 public:
  explicit LuWork(std::size_t n) : n_(n), a_("a", n * n), pivots_("pivots", n), status_("status", 1) {}

  void prepare(std::uint64_t seed) {
    FillUniform<Exec, double>{a_, seed, false}.run();
    input_ = app::download(a_);
  }

  /// P A times ones is L U times ones, to rounding.
  [[nodiscard]] bool verify() const {
    const std::vector<double> lu = app::download(a_);
    const std::vector<int> pivots = app::download(pivots_);
    std::vector<double> left(n_);
    std::vector<double> upper(n_);
    for (std::size_t j = 0; j < n_; ++j) {
      for (std::size_t i = 0; i < n_; ++i) {
        left[i] += input_[i + j * n_];
        upper[i] += i <= j ? lu[i + j * n_] : 0;
      }
    }
    for (std::size_t k = 0; k < n_; ++k) {
      std::swap(left[k], left.at(pivots[k] - pivot_base_));
    }
    for (std::size_t j = 0; j < n_; ++j) {
      for (std::size_t i = j; i < n_; ++i) {
        left[i] -= (i == j ? 1 : lu[i + j * n_]) * upper[j];
      }
    }
    const double tolerance = 1e-14 * static_cast<double>(n_ * n_);
    return app::download(status_)[0] == 0 &&
           std::all_of(left.begin(), left.end(), [&](double r) { return std::abs(r) <= tolerance; });
  }

  std::vector<Contender> contenders() {
    const ReadyCall ours = [this] { lu_factor(context_, app::as_grid(a_, n_, n_), pivots_, app::as_scalar(status_)); };
    std::vector<Contender> all{{"Tessel", counting_from(0, ours)}};
    if constexpr (is_gpu<Exec> && has_cusolver) {
      all.push_back({"cuSOLVER getrf", counting_from(1, cusolver_getrf(a_.data(), static_cast<int>(n_), pivots_.data(),
                                                                       status_.data()))});
    }
    if constexpr (!is_gpu<Exec> && has_lapack) {
      all.push_back({"LAPACK dgetrf",
                     counting_from(1, lapack_getrf(a_.data(), static_cast<int>(n_), pivots_.data(), status_.data()))});
    }
    return all;
  }

 private:
  ReadyCall counting_from(int pivot_base, const ReadyCall& call) {
    return [this, pivot_base, call] {
      pivot_base_ = pivot_base;
      call();
    };
  }

  std::size_t n_;
  Context<Exec> context_;
  app::Vector<double, Exec> a_;
  app::Vector<int, Exec> pivots_;
  app::Vector<int, Exec> status_;
  std::vector<double> input_;
  int pivot_base_ = 0;
};

void add_lu_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    for (const double order : {40, 1024, 4096}) {
      const auto n = static_cast<std::size_t>(std::ceil(order * std::sqrt(plan.scale)));
      plan.rows.push_back({"lu", false, Exec::name(), "LU of doubles, n = " + std::to_string(n),
                           [n] { return contest_of<LuWork<Exec>>(n); }});
    }
  });
}

}  // namespace tessel::bench
