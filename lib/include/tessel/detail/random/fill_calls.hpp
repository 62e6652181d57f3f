// The calls of tessel/fill.hpp, whose FillOptions is the `Options` here.
#pragma once

#include <cstdint>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/random/fill_gpu.hpp>

namespace tessel::detail::random {

template <class Options>
FillStreams fill_streams(const Options& options) {
  return {options.seed ^ key_purpose::fill, options.first_index, options.step};
}

template <class On, class View, class Options, class Draw>
void fill_elements(On& on, const char* label, const View& view, const Options& options, const Draw& draw) {
  using Exec = SpaceOf<On>;
  const FillJob<Draw> job{reinterpret_cast<typename Draw::Value*>(view.data()), Elements(row_array(view)),
                          fill_streams(options), draw};
  auto&& workspace = workspace_of(on);
  if (job.elements.count() == 0) {
    return;
  }
  if constexpr (is_gpu<Exec>) {
    gpu_fill(workspace.exec(), label, job);
  } else {
    cpu_fill(CpuTeamsOn<Exec>(workspace), label, job);
  }
}

template <class On, class View, class Options>
void uniform_fill(On& on, const View& view, ElementOf<View> low, ElementOf<View> high, const Options& options) {
  using Real = ElementOf<View>;
  constexpr bool fits = ViewTraits<View>::writable && is_real<Real>;
  static_assert(fits, "tessel::fill_uniform takes a writable View of float or double");
  static_assert(can_reach<SpaceOf<On>, View>, "tessel::fill_uniform: the execution space cannot access the View");
  if constexpr (fits) {
    if (!is_finite(rounded_difference(high, low)) || low >= high) {
      throw_invalid("fill_uniform", "the range is [", low, ", ", high, ") but must have a positive, finite width");
    }
    fill_elements(on, "tessel::random::uniform", view, options, DrawUniform<Real>{low, high});
  }
}

template <class On, class View, class Options>
void normal_fill(On& on, const View& view, ElementOf<View> mean, ElementOf<View> deviation, const Options& options) {
  using Real = ElementOf<View>;
  constexpr bool fits = ViewTraits<View>::writable && is_real<Real>;
  static_assert(fits, "tessel::fill_normal takes a writable View of float or double");
  static_assert(can_reach<SpaceOf<On>, View>, "tessel::fill_normal: the execution space cannot access the View");
  if constexpr (fits) {
    if (!is_finite(mean)) {
      throw_invalid("fill_normal", "mean is ", mean, " but must be finite");
    }
    if (!is_finite(deviation) || deviation < 0) {
      throw_invalid("fill_normal", "deviation is ", deviation, " but must be finite and not negative");
    }
    fill_elements(on, "tessel::random::normal", view, options, DrawNormal<Real>{mean, deviation});
  }
}

template <class On, class View, class Options>
void integers_fill(On& on, const View& view, ElementOf<View> least, ElementOf<View> most, const Options& options) {
  using Integer = ElementOf<View>;
  constexpr bool fits = ViewTraits<View>::writable && is_integer<Integer>;
  static_assert(fits, "tessel::fill_integers takes a writable View of integers");
  static_assert(can_reach<SpaceOf<On>, View>, "tessel::fill_integers: the execution space cannot access the View");
  if constexpr (fits) {
    if (least > most) {
      throw_invalid("fill_integers", "least is ", +least, " but most is ", +most);
    }
    fill_elements(on, "tessel::random::integers", view, options,
                  DrawInteger<BitsOf<Integer>>{static_cast<u64>(least), static_cast<u64>(most)});
  }
}

}  // namespace tessel::detail::random
