// Fills a View of any rank with random numbers. An element's value depends on the arguments and on its indices alone,
// so it is the same in every layout and on every space. The calls need no workspace and never wait.
#pragma once

#include <cstdint>
#include <tessel/context.hpp>
#include <tessel/detail/random/fill_calls.hpp>

namespace tessel {

struct FillOptions {
  std::uint64_t seed = 0;
  /// Give each fill its own number, to get fresh values from one seed.
  std::uint32_t step = 0;
  /// Elements are numbered from this, with the last index fastest, so that several calls or ranks can share one fill.
  std::uint64_t first_index = 0;
};

/// Uniform in [low, high), for a View of float or double. Throws std::invalid_argument unless low < high and their
/// difference is finite.
template <class On, class View>
void fill_uniform(On&& on, const View& view, detail::ElementOf<View> low, detail::ElementOf<View> high,
                  const FillOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::fill_uniform");
  detail::random::uniform_fill(on, view, low, high, options);
}

/// Normal, for a View of float or double. Throws std::invalid_argument unless the mean and the deviation are finite,
/// and the deviation is not negative.
template <class On, class View>
void fill_normal(On&& on, const View& view, detail::ElementOf<View> mean, detail::ElementOf<View> deviation,
                 const FillOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::fill_normal");
  detail::random::normal_fill(on, view, mean, deviation, options);
}

/// Uniform from `least` to `most`, both included, for a View of integers. Throws std::invalid_argument if least > most.
template <class On, class View>
void fill_integers(On&& on, const View& view, detail::ElementOf<View> least, detail::ElementOf<View> most,
                   const FillOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::fill_integers");
  detail::random::integers_fill(on, view, least, most, options);
}

}  // namespace tessel
