// One call of every kernel, on data of its own.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tessel/tessel.hpp>

#include "examples/adaptive_mandelbrot.hpp"
#include "examples/mandelbrot.hpp"

namespace tessel::test {

template <class Exec>
class EveryKernel {
 public:
  EveryKernel(int n, int order)
      : reals_("reals", n),
        indices_("indices", n),
        bytes_("bytes", n),
        counts_("counts", 20000),
        a_("a", order, order),
        b_("b", order),
        pivots_("pivots", order),
        status_("status"),
        image_("image", 32, 32),
        picture_(image_) {}

  void run(Context<Exec>& context) const {
    Kokkos::parallel_for("tessel::test::fill", Kokkos::RangePolicy<Exec>(context.space(), 0, reals_.size()),
                         Fill{reals_});
    argsort(context, reals_, indices_);
    sort_by_key(context, reals_, indices_);
    permute(context, indices_, views(reals_, bytes_));
    sort(context, indices_);
    bin_offsets(context, indices_, counts_);
    segmented_sort(context, counts_, reals_, Greater());
    histogram(context, reals_, UniformBins{counts_.size(), 0, 1}, counts_);
    histogram(context, bytes_, IntegerBins{0, counts_.size()}, counts_);
    weighted_histogram(context, indices_, reals_, IntegerBins{0, b_.size()}, b_);
    lu_factor(context, a_, pivots_, status_);
    lu_solve(context, a_, pivots_, b_);
    solve(context, a_, b_, status_);
    banded_factor(context, a_, 2, 3, pivots_, status_);
    banded_solve(context, a_, 2, 3, pivots_, b_);
    const auto diagonal = Kokkos::subview(a_, Kokkos::ALL, 0);
    tridiagonal_solve(context, diagonal, diagonal, diagonal, b_, status_);
    tridiagonal_solve(context, diagonal, diagonal, diagonal, b_, status_, {/*periodic=*/true});
    tournament_select(context, reals_, indices_);
    tournament_select(context, reals_, indices_, Greater(), {3, 1, 0, 0, Goal::minimize, false});
    fill_uniform(context, b_, 0, 1);
    fill_normal(context, reals_, 0, 1);
    fill_integers(context, image_, 1, 6);
    shuffle(context, bytes_);
    examples::mandelbrot(context, image_, 8, 20);
    picture_.draw(context, 20, {0, 0, /*capacity=*/100});
  }

  template <class Data>
  using View = Kokkos::View<Data, typename Exec::memory_space>;

  struct Greater {
    KOKKOS_INLINE_FUNCTION bool operator()(double a, double b) const { return a > b; }
  };

  struct Fill {
    View<double*> reals;
    KOKKOS_INLINE_FUNCTION void operator()(int i) const {
      reals(i) = tessel::sincos(tessel::exp(tessel::log(Random(1, i).uniform<double>()))).sin;
    }
  };

 private:
  View<double*> reals_;
  View<int*> indices_;
  View<std::uint8_t*> bytes_;
  View<int*> counts_;
  View<double**> a_;
  View<double*> b_;
  View<int*> pivots_;
  View<int> status_;
  View<int**> image_;
  examples::AdaptiveMandelbrot<View<int**>> picture_;
};

}  // namespace tessel::test
