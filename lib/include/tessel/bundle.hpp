// Views of any types and ranks that share their first index, such as the arrays of a particle code.
#pragma once

#include <cstddef>
#include <tessel/copy_as_bytes.hpp>
#include <tessel/detail/core/bundled_views.hpp>

namespace tessel {

/// Holds a share of each View, as a copy of the View would. Make it with tessel::views, or fill it at run time.
class Bundle {
 public:
  /// `view` has rank 1 or more, any layout, and trivially copyable elements.
  template <class View>
  Bundle& add(const View& view) {
    detail::append_view(views_, view);
    return *this;
  }

  /// How many Views it has.
  [[nodiscard]] std::size_t size() const { return views_.size(); }

 private:
  friend struct detail::BundleAccess;
  detail::BundledViews views_;
};

template <class... Views>
Bundle views(const Views&... each) {
  Bundle bundle;
  (bundle.add(each), ...);
  return bundle;
}

}  // namespace tessel
