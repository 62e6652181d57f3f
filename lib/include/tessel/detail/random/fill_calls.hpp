// The calls of tessel/fill.hpp, whose FillOptions is the `Options` here.
#pragma once

#include <cstdint>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/random/fill_steps.hpp>
#include <tessel/detail/random/tuning.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::random {

template <class Options>
FillStreams fill_streams(const Options& options) {
  return {options.seed ^ key_purpose::fill, options.first_index, options.step};
}

template <class On, class Step>
void fill_elements(On& on, const char* label, const Step& step) {
  auto&& workspace = workspace_of(on);
  for_each_index<tuning::DrawLoop>(workspace, label, step.elements.count(), step, tuning::cpu::least_draws_per_team);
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
    fill_elements(on, "tessel::random::uniform",
                  FillUniform<Real>{view.data(), Elements(row_array(view)), fill_streams(options), low, high});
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
    fill_elements(on, "tessel::random::normal",
                  FillNormal<Real>{view.data(), Elements(row_array(view)), fill_streams(options), mean, deviation});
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
    fill_elements(on, "tessel::random::integers",
                  FillIntegers{{view.data(), 1, sizeof(Integer)},
                               Elements(row_array(view)),
                               fill_streams(options),
                               static_cast<std::uint64_t>(least),
                               static_cast<std::uint64_t>(most)});
  }
}

}  // namespace tessel::detail::random
