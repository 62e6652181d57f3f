// Defines make_golden_cases. Include <tessel/check.hpp> first if it is for Reference.
#pragma once

#include "examples/adaptive_mandelbrot.hpp"
#include "examples/mandelbrot.hpp"
#include "examples/quicksort.hpp"
#include "golden/golden_cases.hpp"
#include "golden/histogram_cases.hpp"
#include "golden/linear_cases.hpp"
#include "golden/math_cases.hpp"
#include "golden/own_kernel_cases.hpp"
#include "golden/product_cases.hpp"
#include "golden/random_cases.hpp"
#include "golden/sort_cases.hpp"
#include "golden/step_cases.hpp"

namespace tessel::app {

template <class Exec>
void add_queue_cases(CaseList<Exec>& list) {
  Context<Exec>* const on = &list.context();
  constexpr std::size_t rows = 101;
  constexpr std::size_t cols = 143;
  {
    const auto image = as_grid(list.template blank<int>(rows * cols), rows, cols);
    list.add("for_each_tile", [=] { examples::mandelbrot(*on, image, 8, 100); });
  }
  QueueOptions options;
  options.capacity = 4000;
  {
    const examples::AdaptiveMandelbrot picture(as_grid(list.template blank<int>(rows * cols), rows, cols));
    list.add("run_tasks.mandelbrot", [=] { picture.draw(*on, 100, options); });
  }
  const examples::Quicksort<typename Exec::memory_space> quicksort(list.template integers<int>(2000, 1500));
  list.add("run_tasks.quicksort", [=] { quicksort.run(*on, options); });
}

template <class Exec>
std::vector<GoldenCase> make_golden_cases(Context<Exec>& context) {
  CaseList<Exec> list(context);
  add_sort_cases(list);
  add_radix_shape_cases(list);
  add_histogram_cases(list);
  add_dense_cases(list);
  add_dense_shape_cases(list);
  add_factored_batch_cases(list);
  add_band_cases(list);
  add_block_tridiagonal_cases(list);
  add_random_cases(list);
  add_function_cases(list);
  add_math_cases(list);
  add_product_cases(list);
  add_thread_solve_cases(list);
  add_queue_cases(list);
  add_sum_cases(list);
  add_reduction_cases(list);
  add_scan_cases(list);
  add_selection_cases(list);
  return list.cases();
}

}  // namespace tessel::app
