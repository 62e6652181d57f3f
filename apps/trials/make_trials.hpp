// Defines make_trials. Include <tessel/check.hpp> first if it is for Reference.
#pragma once

#include "examples/adaptive_mandelbrot.hpp"
#include "examples/mandelbrot.hpp"
#include "examples/quicksort.hpp"
#include "trials/histogram_trials.hpp"
#include "trials/linear_trials.hpp"
#include "trials/own_kernel_trials.hpp"
#include "trials/random_trials.hpp"
#include "trials/sort_trials.hpp"
#include "trials/trials.hpp"

namespace tessel::app {

template <class Exec>
void add_queue_trials(TrialList<Exec>& list) {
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
std::vector<Trial> make_trials(Context<Exec>& context) {
  TrialList<Exec> list(context);
  add_sort_trials(list);
  add_radix_shape_trials(list);
  add_histogram_trials(list);
  add_dense_trials(list);
  add_dense_shape_trials(list);
  add_band_trials(list);
  add_random_trials(list);
  add_function_trials(list);
  add_thread_solve_trials(list);
  add_queue_trials(list);
  return list.trials();
}

}  // namespace tessel::app
