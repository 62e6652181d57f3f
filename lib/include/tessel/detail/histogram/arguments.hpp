// Checks the samples, bins and tables of a histogram call, and reduces them to Points and Tables.
#pragma once

#include <tessel/detail/core/bundled_views.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/core/workspace.hpp>
#include <tessel/detail/histogram/job.hpp>
#include <tuple>
#include <type_traits>
#include <vector>

namespace tessel {

class UniformBins;
class IntegerBins;
template <class Space>
class EdgeBins;

}  // namespace tessel

namespace tessel::detail::histogram {

/// What a call's bins are: one kind, or a tuple of one to three.
template <class Bins>
struct BinsTraits {
  static constexpr bool valid = std::is_same_v<Bins, UniformBins> || std::is_same_v<Bins, IntegerBins>;
  static constexpr bool is_tuple = false;
  static constexpr int dimensions = 1;
  static constexpr bool needs_integers = std::is_same_v<Bins, IntegerBins>;
  template <class Exec>
  static constexpr bool reachable = true;
};

template <class Space>
struct BinsTraits<EdgeBins<Space>> : BinsTraits<UniformBins> {
  template <class Exec>
  static constexpr bool reachable = Kokkos::SpaceAccessibility<Exec, typename Space::memory_space>::accessible;
};

template <class... Each>
struct BinsTraits<std::tuple<Each...>> {
  static constexpr int dimensions = sizeof...(Each);
  static constexpr bool valid =
      dimensions >= 1 && dimensions <= Points::max_axes &&
      ((BinsTraits<std::decay_t<Each>>::valid && !BinsTraits<std::decay_t<Each>>::is_tuple) && ...);
  static constexpr bool is_tuple = true;
  static constexpr bool needs_integers = (BinsTraits<std::decay_t<Each>>::needs_integers || ...);
  template <class Exec>
  static constexpr bool reachable = (BinsTraits<std::decay_t<Each>>::template reachable<Exec> && ...);
};

/// Asserts what all histograms ask of their samples and bins, and returns whether it holds.
template <class Exec, class Samples, class Bins, bool MayHaveChannels>
constexpr bool samples_fit() {
  using Traits = BinsTraits<Bins>;
  constexpr bool bundled = Traits::is_tuple && std::is_same_v<Samples, Bundle>;
  constexpr bool shaped =
      Traits::is_tuple ? is_input<Samples, 2> : is_input<Samples, 1> || (MayHaveChannels && is_input<Samples, 2>);
  constexpr bool numbers = bundled || (shaped && is_number<ElementOf<Samples>>);
  constexpr bool bins_fit = Traits::valid && !(Traits::needs_integers && is_real<ElementOf<Samples>>);
  static_assert(numbers,
                "tessel::histogram: samples must be a rank-1 View of integers, float or double; or a rank-2 one, for "
                "channels or a tuple of bins; or a Bundle, for a tuple of bins");
  static_assert(bins_fit,
                "tessel::histogram: bins must be UniformBins, EdgeBins, IntegerBins for integer samples, or a tuple of "
                "up to three of those");
  static_assert(can_reach<Exec, Samples> && Traits::template reachable<Exec>,
                "tessel::histogram: the execution space cannot access the samples or the edges");
  return numbers && bins_fit;
}

inline void require_usable(const char* function, const UniformRule& rule) {
  const KernelScope scope;  // the ends may be subnormal
  if (!is_finite(rule.low) || !is_finite(rule.high)) {
    throw_invalid(function, "the range [", rule.low, ", ", rule.high, "] is not finite");
  }
  if (rule.low >= rule.high) {
    throw_invalid(function, "the range [", rule.low, ", ", rule.high, "] is empty: low must be below high");
  }
  if (!rule.usable) {
    throw_invalid(function, "the range [", rule.low, ", ", rule.high, "] is too narrow for ", rule.count, " bins");
  }
}

template <class Bins>
void add_axis(const char* function, Points& points, const Bins& bins) {
  Axis& axis = points.axes[points.dimensions++];
  axis.set(BinsAccess::rule(bins));
  if (axis.count < 1) {
    throw_invalid(function, "there must be at least one bin, not ", axis.count);
  }
  if (axis.kind == Axis::Kind::uniform) {
    require_usable(function, axis.uniform);
  }
}

/// The first column of a View of rank 1 or 2.
template <class View>
AnyNumbers first_column(const View& view) {
  using Number = ElementOf<View>;
  return {reinterpret_cast<const char*>(view.data()), static_cast<i64>(view.stride(0) * sizeof(Number)), sizeof(Number),
          number_class<Number>()};
}

template <class View>
i64 column_bytes([[maybe_unused]] const View& view) {
  if constexpr (ViewTraits<View>::rank == 2) {
    return static_cast<i64>(view.stride(1) * sizeof(ElementOf<View>));
  } else {
    return 0;
  }
}

inline void take_columns(const char* function, Points& points, const BundledViews& columns) {
  if (columns.size() != static_cast<std::size_t>(points.dimensions)) {
    throw_invalid(function, "the bundle has ", columns.size(), " Views but there are bins for ", points.dimensions);
  }
  points.n = columns[0].array.extents[0];
  for (int d = 0; d < points.dimensions; ++d) {
    const BundledView& column = columns[d];
    const bool whole = points.axes[d].kind == Axis::Kind::integer;
    if (column.array.rank != 1 || column.number == NumberClass::none || (whole && column.number == NumberClass::real)) {
      throw_invalid(function, "the View \"", column.label, "\" must have rank 1, and hold ",
                    whole ? "integers" : "numbers");
    }
    if (column.array.extents[0] != points.n) {
      throw_invalid(function, "the View \"", column.label, "\" has ", column.array.extents[0],
                    " elements but the first has ", points.n);
    }
    points.axes[d].samples = {column.array.data, column.array.strides[0], static_cast<int>(column.array.element_bytes),
                              column.number};
  }
}

template <class Exec, class Samples, class Bins>
Points points_of(const char* function, const Samples& samples, const Bins& bins) {
  Points points;
  if constexpr (BinsTraits<Bins>::is_tuple) {
    std::apply([&](const auto&... each) { (add_axis(function, points, each), ...); }, bins);
  } else {
    add_axis(function, points, bins);
  }
  if constexpr (std::is_same_v<Samples, Bundle>) {
    require_reachable<Exec>(function, BundleAccess::views(samples));
    take_columns(function, points, BundleAccess::views(samples));
  } else {
    points.n = length(samples);
    if constexpr (BinsTraits<Bins>::is_tuple) {
      if (length(samples, 1) != points.dimensions) {
        throw_invalid(function, "points has ", length(samples, 1), " columns but there are bins for ",
                      points.dimensions);
      }
    } else if constexpr (is_input<Samples, 2>) {
      points.channels = length(samples, 1);
      points.channel_bytes = column_bytes(samples);
    }
    for (int d = 0; d < points.dimensions; ++d) {
      points.axes[d].samples = first_column(samples).shifted(d * column_bytes(samples));
    }
  }
  return points;
}

/// Throws if the memory of a View or a Bundle meets `other`.
template <class Input>
void require_apart(const char* function, const char* name, const Input& input, const char* other_name,
                   const Footprint& other) {
  bool overlap = false;
  if constexpr (std::is_same_v<Input, Bundle>) {
    for (const BundledView& view : BundleAccess::views(input)) {
      overlap = overlap || view.memory.overlaps(other);
    }
  } else {
    overlap = footprint(input).overlaps(other);
  }
  if (overlap) {
    throw_invalid(function, name, " and ", other_name, " overlap");
  }
}

/// Throws unless the output has `count` elements along a dimension.
template <class View>
void require_extent(const char* function, const char* name, const View& view, int dimension, i64 count,
                    const char* of_what) {
  if (length(view, dimension) != count) {
    const std::string where = ViewTraits<View>::rank > 1 ? " in dimension " + std::to_string(dimension) : "";
    throw_invalid(function, name, " has ", length(view, dimension), " elements", where, " but there are ", count, " ",
                  of_what);
  }
}

template <class View>
Table table_of(const View& view) {
  Table table{view.data(), sizeof(ElementOf<View>)};
  table.is_signed = std::is_signed_v<ElementOf<View>>;
  if constexpr (ViewTraits<View>::rank > 0) {
    for (int d = ViewTraits<View>::rank - 1; d >= 0; --d) {
      table.prepend(length(view, d), static_cast<i64>(view.stride(d)));
    }
  }
  return table;
}

template <class Exec>
Counts counts_in(Workspace<Exec>& workspace, const Table& table, bool accumulate) {
  return {table, accumulate ? workspace.fault_record() : nullptr};
}

}  // namespace tessel::detail::histogram
