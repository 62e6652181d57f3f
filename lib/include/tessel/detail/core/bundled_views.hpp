// The Views of a Bundle, with their types erased.
#pragma once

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
  constexpr bool fits = Traits::rank >= 1 && std::is_trivially_copyable_v<typename Traits::Element>;
  static_assert(fits, "tessel::Bundle takes Views of rank 1 or more whose elements are trivially copyable");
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

}  // namespace detail
}  // namespace tessel
