// Checks the Views of a tridiagonal call, whose systems are named by up to two leading indices.
#pragma once

#include <tessel/detail/lu/arguments.hpp>
#include <tessel/detail/tridiagonal/job.hpp>

namespace tessel::detail::tridiagonal {

/// A batch's leading extents, of which those that it lacks are 1, and how its systems are numbered.
struct BatchShape {
  int leading = 0;
  i64 extents[2] = {1, 1};
  int inner = 0;  // which index moves fastest

  /// The systems are numbered as they lie in the diagonal's memory.
  template <class Diagonal>
  static BatchShape of(const Diagonal& diagonal) {
    BatchShape shape{ViewTraits<Diagonal>::rank - 1};
    for (int d = 0; d < shape.leading; ++d) {
      shape.extents[d] = length(diagonal, d);
    }
    if constexpr (ViewTraits<Diagonal>::rank == 3) {
      shape.inner = shape.extents[1] > 1 && (shape.extents[0] == 1 || diagonal.stride(1) < diagonal.stride(0)) ? 1 : 0;
    }
    return shape;
  }

  [[nodiscard]] i64 count() const { return extents[0] * extents[1]; }
  [[nodiscard]] i64 inner_count() const { return count() > 0 ? extents[inner] : 0; }
};

/// As lu::SystemArguments, which does the checks that do not concern a second leading index.
template <int Leading>
class Arguments {
 public:
  /// `name` is that of the argument which has this shape and n.
  Arguments(const char* function, const char* name, const BatchShape& shape, i64 n)
      : common_(function, name, shape.extents[0]), function_(function), name_(name), shape_(shape), n_(n) {}

  template <class T, class View>
  Systems<T> take(const char* name, const View& view) const {
    require_shape(name, view);
    common_.template take<T>(name, view);
    if (length(view, Leading) != n_) {
      throw_invalid(function_, name, " has ", length(view, Leading), " rows but ", name_, " has ", n_);
    }
    Systems<T> all{lu::matrices<T, Leading>(view)};
    set_strides(view, all);
    return all;
  }

  template <class View>
  Statuses take_status(const View& view) const {
    if constexpr (Leading < 2) {
      const Strided<int> each = common_.template take_each<int>("status", view);
      return {each.data, each.stride};
    } else {
      require_shape("status", view);
      if (shape_.count() > 0) {
        require_allocated(function_, "status", view);
      }
      Statuses all{common_.template take<int>("status", view).data};
      set_strides(view, all);
      return all;
    }
  }

  void require_disjoint() const { common_.require_disjoint(); }

 private:
  template <class View>
  void require_shape([[maybe_unused]] const char* name, [[maybe_unused]] const View& view) const {
    if constexpr (Leading == 2) {
      if (length(view, 0) != shape_.extents[0] || length(view, 1) != shape_.extents[1]) {
        throw_invalid(function_, name, " is for ", length(view, 0), " x ", length(view, 1), " systems but ", name_,
                      " is for ", shape_.extents[0], " x ", shape_.extents[1]);
      }
    }
  }

  template <class View, class All>
  void set_strides([[maybe_unused]] const View& view, [[maybe_unused]] All& all) const {
    if constexpr (Leading == 2) {
      all.stride = static_cast<i64>(view.stride(shape_.inner));
      all.outer_stride = static_cast<i64>(view.stride(1 - shape_.inner));
    }
  }

  lu::SystemArguments<(Leading > 0 ? 1 : 0)> common_;
  const char* function_;
  const char* name_;
  BatchShape shape_;
  i64 n_;
};

}  // namespace tessel::detail::tridiagonal
