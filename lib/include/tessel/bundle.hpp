// Views of any types and ranks that share their first index, such as the arrays of a particle code.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <memory>
#include <string>
#include <tessel/detail/core/any_numbers.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/permute/gather.hpp>
#include <type_traits>
#include <typeinfo>
#include <vector>

namespace tessel {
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

struct BundleAccess;

using BundledViews = std::vector<BundledView>;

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

/// Holds a share of each View, as a copy of the View would. Make it with tessel::views, or fill it at run time.
class Bundle {
 public:
  /// `view` has rank 1 or more, any layout, and trivially copyable elements.
  template <class View>
  Bundle& add(const View& view) {
    using Traits = detail::ViewTraits<View>;
    constexpr bool fits = Traits::rank >= 1 && std::is_trivially_copyable_v<typename Traits::Element>;
    static_assert(fits, "tessel::Bundle takes Views of rank 1 or more whose elements are trivially copyable");
    if constexpr (fits) {
      views_.push_back({detail::row_array(view), detail::footprint(view), &typeid(typename Traits::Element),
                        detail::number_class<typename Traits::Element>(), Traits::writable,
                        Traits::template reachable<Kokkos::DefaultHostExecutionSpace>,
                        Traits::template reachable<Kokkos::DefaultExecutionSpace>, view.label(),
                        std::make_shared<const View>(view)});
    }
    return *this;
  }

  /// How many Views it has.
  [[nodiscard]] std::size_t size() const { return views_.size(); }

 private:
  friend struct detail::BundleAccess;
  std::vector<detail::BundledView> views_;
};

template <class... Views>
Bundle views(const Views&... each) {
  Bundle bundle;
  (bundle.add(each), ...);
  return bundle;
}

struct detail::BundleAccess {
  static const std::vector<BundledView>& views(const Bundle& bundle) { return bundle.views_; }
};

}  // namespace tessel
