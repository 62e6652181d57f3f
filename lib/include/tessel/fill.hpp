// Fills a View of any rank with random numbers. An element's value depends on the arguments and on its indices alone,
// so it is the same in every layout and on every space. The calls need no workspace and never wait.
#pragma once

#include <cstdint>
#include <tessel/context.hpp>
#include <tessel/detail/random/fill_steps.hpp>
#include <tessel/detail/random/tuning.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel {

struct FillOptions {
  std::uint64_t seed = 0;
  /// Give each fill its own number, to get fresh values from one seed.
  std::uint32_t step = 0;
  /// Elements are numbered from this, with the last index fastest, so that several calls or ranks can share one fill.
  std::uint64_t first_index = 0;
};

namespace detail {

inline FillStreams fill_streams(const FillOptions& options) {
  return {options.seed ^ key_purpose::fill, options.first_index, options.step};
}

template <class On, class Step>
void fill_elements(On& on, const char* label, const Step& step) {
  auto&& workspace = workspace_of(on);
  for_each_index<random_tuning::DrawLoop>(workspace, label, step.elements.count(), step,
                                          random_tuning::cpu::least_draws_per_team);
}

}  // namespace detail

/// Uniform in [low, high), for a View of float or double. Throws std::invalid_argument unless low < high and their
/// difference is finite.
template <class On, class View>
void fill_uniform(On&& on, const View& view, detail::ElementOf<View> low, detail::ElementOf<View> high,
                  const FillOptions& options = {}) {
  using Real = detail::ElementOf<View>;
  constexpr bool fits = detail::ViewTraits<View>::writable && detail::is_real<Real>;
  static_assert(fits, "tessel::fill_uniform takes a writable View of float or double");
  static_assert(detail::can_reach<detail::SpaceOf<On>, View>,
                "tessel::fill_uniform: the execution space cannot access the View");
  if constexpr (fits) {
    if (!detail::is_finite(detail::rounded_difference(high, low)) || low >= high) {
      detail::throw_invalid("fill_uniform", "the range is [", low, ", ", high,
                            ") but must have a positive, finite width");
    }
    detail::fill_elements(
        on, "tessel::random::uniform",
        detail::FillUniform<Real>{view.data(), detail::Elements(view), detail::fill_streams(options), low, high});
  }
}

/// Normal, for a View of float or double. Throws std::invalid_argument unless the mean and the deviation are finite,
/// and the deviation is not negative.
template <class On, class View>
void fill_normal(On&& on, const View& view, detail::ElementOf<View> mean, detail::ElementOf<View> deviation,
                 const FillOptions& options = {}) {
  using Real = detail::ElementOf<View>;
  constexpr bool fits = detail::ViewTraits<View>::writable && detail::is_real<Real>;
  static_assert(fits, "tessel::fill_normal takes a writable View of float or double");
  static_assert(detail::can_reach<detail::SpaceOf<On>, View>,
                "tessel::fill_normal: the execution space cannot access the View");
  if constexpr (fits) {
    if (!detail::is_finite(mean)) {
      detail::throw_invalid("fill_normal", "mean is ", mean, " but must be finite");
    }
    if (!detail::is_finite(deviation) || deviation < 0) {
      detail::throw_invalid("fill_normal", "deviation is ", deviation, " but must be finite and not negative");
    }
    detail::fill_elements(
        on, "tessel::random::normal",
        detail::FillNormal<Real>{view.data(), detail::Elements(view), detail::fill_streams(options), mean, deviation});
  }
}

/// Uniform from `least` to `most`, both included, for a View of integers. Throws std::invalid_argument if least > most.
template <class On, class View>
void fill_integers(On&& on, const View& view, detail::ElementOf<View> least, detail::ElementOf<View> most,
                   const FillOptions& options = {}) {
  using Integer = detail::ElementOf<View>;
  constexpr bool fits = detail::ViewTraits<View>::writable && detail::is_integer<Integer>;
  static_assert(fits, "tessel::fill_integers takes a writable View of integers");
  static_assert(detail::can_reach<detail::SpaceOf<On>, View>,
                "tessel::fill_integers: the execution space cannot access the View");
  if constexpr (fits) {
    if (least > most) {
      detail::throw_invalid("fill_integers", "least is ", +least, " but most is ", +most);
    }
    detail::fill_elements(on, "tessel::random::integers",
                          detail::FillIntegers{{view.data(), 1, sizeof(Integer)},
                                               detail::Elements(view),
                                               detail::fill_streams(options),
                                               static_cast<std::uint64_t>(least),
                                               static_cast<std::uint64_t>(most)});
  }
}

}  // namespace tessel
