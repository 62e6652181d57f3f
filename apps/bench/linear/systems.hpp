// What the rows for linear systems share: their types, layouts and input, and the test of a solution.
#pragma once

#include <limits>
#include <string>
#include <tessel/lu.hpp>

#include "bench/linear/baselines.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {

using detail::RealOf;

template <class T>
inline constexpr Scalar scalar_of = detail::is_real<T> ? (sizeof(T) == 4 ? Scalar::s : Scalar::d)
                                                       : (sizeof(T) == 8 ? Scalar::c : Scalar::z);
template <class T>
inline constexpr bool is_double = scalar_of<T> == Scalar::d;

template <class T>
std::string plural() {
  return std::string(detail::is_real<T> ? "" : "complex ") + (sizeof(RealOf<T>) == 4 ? "floats" : "doubles");
}

/// `columns` is column-major matrices, one after another. Most baselines take no others.
enum class Order { columns, layout_left, layout_right };

inline std::string remark_on(Order order) {
  return order == Order::columns ? "" : order == Order::layout_left ? ", LayoutLeft" : ", LayoutRight";
}

template <class T, class Exec>
using Batch = Kokkos::View<T***, Kokkos::LayoutStride, typename Exec::memory_space>;

template <class Exec, class T>
Batch<T, Exec> batch_at(T* data, std::size_t count, std::size_t rows, std::size_t cols, Order order) {
  using Strides = Kokkos::LayoutStride;
  return Batch<T, Exec>(data, order == Order::layout_left ? Strides(count, 1, rows, count, cols, count * rows)
                              : order == Order::columns   ? Strides(count, rows * cols, rows, 1, cols, rows)
                                                          : Strides(count, rows * cols, rows, cols, cols, 1));
}

/// An array of random input, of which a copy is kept.
template <class T, class Exec>
struct Input {
  app::Vector<T, Exec> original;
  app::Vector<T, Exec> working;

  explicit Input(std::size_t size) : original("original", size), working("working", size) {}

  /// Each part is uniform in [0, 1).
  void draw(std::uint64_t seed) const {
    using Real = RealOf<T>;
    const app::Vector<Real, Exec> parts(reinterpret_cast<Real*>(original.data()),
                                        original.size() * (detail::is_real<T> ? 1 : 2));
    FillUniform<Exec, Real>{parts, seed, false}.run();
    restore();
  }

  void restore() const {
    using Space = typename Exec::memory_space;
    app::copy_memory<Space, Space>(working.data(), original.data(), original.size());
  }
};

/// One row of b - A x, and the size of its terms.
template <class T>
class Residual {
 public:
  KOKKOS_INLINE_FUNCTION explicit Residual(const T& side) : sum_(side), size_(detail::sum_of_parts(side)) {}

  KOKKOS_INLINE_FUNCTION void take(const T& entry, const T& unknown) {
    sum_ -= entry * unknown;
    size_ += detail::sum_of_parts(entry * unknown);
    ++terms_;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool is_rounding() const {
    return detail::sum_of_parts(sum_) <= epsilon * static_cast<RealOf<T>>(terms_ + 1000) * size_;
  }

 private:
  static constexpr RealOf<T> epsilon = std::numeric_limits<RealOf<T>>::epsilon();
  T sum_;
  RealOf<T> size_;
  int terms_ = 0;
};

template <class Exec, class From, class To>
void shift_pivots(const From* from, To* to, std::size_t count, int shift) {
  Kokkos::parallel_for(
      "pivots", Range<Exec>(0, count), KOKKOS_LAMBDA(std::int64_t i) { to[i] = static_cast<To>(from[i]) + shift; });
}

/// A batch goes to the threads. One system is left to the library's own.
template <class Exec, class Raw>
ReadyCall for_each_system(void (*solve)(const Raw&, std::int64_t), const Raw& raw) {
  return [=] {
    raw.count == 1 ? solve(raw, 0)
                   : Kokkos::parallel_for("LAPACK", Range<Exec>(0, raw.count), [&](std::int64_t s) { solve(raw, s); });
  };
}

template <class Visit>
void for_each_scalar_and_space(const Visit& visit) {
  for_each_timed_space([&](auto exec) {
    visit(double{}, exec);
    visit(float{}, exec);
    visit(Kokkos::complex<double>{}, exec);
    visit(Kokkos::complex<float>{}, exec);
  });
}

/// That of one dense system on the named space, for other rows to compare with. With no sides it is the factorisation.
Contest dense_contest(const std::string& space, Scalar scalar, int n, int sides, bool transposed);

template <class Work, class Exec, class Shape, class... Arguments>
void add_linear_row(Plan& plan, const std::string& work, const Shape& shape, const Arguments&... arguments) {
  FamilyRows<Exec>{plan, "lu"}.template add<Work>(work, shape.entries(), shape, arguments...);
}

}  // namespace tessel::bench
