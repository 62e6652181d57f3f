// The Views of a Bundle, with their types erased.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <tessel/detail/core/any_numbers.hpp>
#include <tessel/detail/core/views.hpp>
#include <type_traits>
#include <typeinfo>
#include <vector>

namespace tessel {

class Bundle;

namespace detail {

struct BundledView {
  RowArray array;
  Footprint memory;
  const std::type_info* element;
  NumberClass number;
  bool writable;
  bool on_host;
  bool on_default_space;
  std::string label;
  std::shared_ptr<const void> owner;
};

using BundledViews = std::vector<BundledView>;

template <class View>
void append_view(BundledViews& views, const View& view) {
  using Traits = ViewTraits<View>;
  constexpr bool fits = Traits::rank >= 1 && moves_as_bytes<typename Traits::Element>;
  static_assert(fits,
                "tessel::Bundle takes Views of rank 1 or more whose elements are trivially copyable, or specialise "
                "tessel::copy_as_bytes");
  if constexpr (fits) {
    views.push_back(
        {row_array(view), footprint(view), &typeid(typename Traits::Element), number_class<typename Traits::Element>(),
         Traits::writable, Traits::template reachable<Kokkos::DefaultHostExecutionSpace>,
         Traits::template reachable<Kokkos::DefaultExecutionSpace>, view.label(), std::make_shared<const View>(view)});
  }
}

template <class Rows>
inline constexpr bool is_bundle = std::is_same_v<Rows, Bundle>;

struct BundleAccess {
  template <class AnyBundle>
  static const BundledViews& views(const AnyBundle& bundle) {
    return bundle.views_;
  }
};

/// Those of a Bundle, or a View as a list of one. Bind the result to `const BundledViews&`.
template <class Rows>
decltype(auto) views_of(const Rows& rows) {
  if constexpr (is_bundle<Rows>) {
    return BundleAccess::views(rows);
  } else {
    BundledViews one;
    append_view(one, rows);
    return one;
  }
}

/// Throws unless Exec can use every View. Returns the fewest rows that any has.
template <class Exec>
i64 require_reachable(const char* function, const BundledViews& views) {
  i64 rows = INT64_MAX;
  for (const BundledView& view : views) {
    if (!(Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible ? view.on_host : view.on_default_space)) {
      throw_invalid(function, Exec::name(), " cannot access the View \"", view.label, "\"");
    }
    rows = min(rows, view.array.extents[0]);
  }
  return rows;
}

/// Throws if a View shares a byte with `memory`, which has this name.
inline void require_apart(const char* function, const BundledView& view, const char* name, const Footprint& memory) {
  if (view.memory.overlaps(memory)) {
    throw_invalid(function, name, " and the View \"", view.label, "\" overlap");
  }
}

inline void require_apart(const char* function, const BundledViews& views, const char* name, const Footprint& memory) {
  for (const BundledView& view : views) {
    require_apart(function, view, name, memory);
  }
}

/// Throws if a View is const, or shares a byte with another.
inline void require_writable(const char* function, const BundledViews& views) {
  for (const BundledView& view : views) {
    if (!view.writable) {
      throw_invalid(function, "the View \"", view.label, "\" is const");
    }
    for (const BundledView& other : views) {
      if (&other < &view && view.memory.overlaps(other.memory)) {
        throw_invalid(function, "the Views \"", other.label, "\" and \"", view.label, "\" overlap");
      }
    }
  }
}

/// Throws if a View has fewer rows than `name`, which has n; or, if they must be `equal`, more.
inline void require_rows(const char* function, const BundledViews& views, const char* name, i64 n, bool equal) {
  for (const BundledView& view : views) {
    if (view.array.extents[0] < n || (equal && view.array.extents[0] > n)) {
      throw_invalid(function, "the View \"", view.label, "\" has ", view.array.extents[0], " rows but ", name, " has ",
                    n);
    }
  }
}

/// Throws unless all Views have equally many rows, and returns that number.
inline i64 require_equal_rows(const char* function, const BundledViews& views) {
  if (views.empty()) {
    return 0;
  }
  const i64 n = views[0].array.extents[0];
  if (std::any_of(views.begin(), views.end(), [n](const BundledView& view) { return view.array.extents[0] != n; })) {
    require_rows(function, views, ('"' + views[0].label + '"').c_str(), n, true);
  }
  return n;
}

/// Throws unless the rows of each pair have one type and shape, and no source shares a byte with a target.
inline void require_matching(const char* function, const BundledViews& sources, const BundledViews& targets) {
  if (sources.size() != targets.size()) {
    throw_invalid(function, "source has ", sources.size(), " Views but destination has ", targets.size());
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const RowArray& from = sources[i].array;
    const RowArray& to = targets[i].array;
    if (*sources[i].element != *targets[i].element || from.rank != to.rank ||
        !std::equal(from.extents + 1, from.extents + from.rank, to.extents + 1)) {
      throw_invalid(function, "the rows of \"", sources[i].label, "\" and of \"", targets[i].label,
                    "\" differ in type or shape");
    }
    for (const BundledView& target : targets) {
      if (sources[i].memory.overlaps(target.memory)) {
        throw_invalid(function, "the source \"", sources[i].label, "\" and the destination \"", target.label,
                      "\" overlap");
      }
    }
  }
}

}  // namespace detail
}  // namespace tessel
