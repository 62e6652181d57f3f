// Turns the range of parallel_sum or parallel_deposit, which is a count or a Kokkos policy, into a loop over [0, n).
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/backend/divider.hpp>
#include <tessel/detail/core/error.hpp>
#include <tessel/detail/core/uncounted.hpp>
#include <type_traits>
#include <utility>

namespace tessel::detail {

/// A user's body, which is called with the indices as `Index`, after the tag if there is one. Iteration i has the
/// indices of element i in a box, whose first index is fastest if `LeftFastest`.
template <class Body, class Tag, class Index, int Rank, bool LeftFastest>
class BoxLoop {
 public:
  /// From lower[d] up to upper[d], in each dimension.
  template <class Bounds>
  BoxLoop(const char* function, const Body& body, const Bounds& lower, const Bounds& upper)
      : body_(uncounted_copy(body)) {
    for (int d = 0; d < Rank; ++d) {
      lower_[d] = static_cast<i64>(lower[d]);
      extents_[d] = static_cast<i64>(upper[d]) - lower_[d];
      if (extents_[d] < 0 || __builtin_mul_overflow(count_, extents_[d], &count_)) {
        throw_invalid(function, "there is no range from ", lower[d], " to ", upper[d]);
      }
      by_extent_[d] = Rank > 1 ? Divider(max<i64>(extents_[d], 1)) : Divider();
    }
  }

  [[nodiscard]] i64 count() const { return count_; }

  template <class... Sums>
  TESSEL_FUNCTION void operator()(i64 i, Sums&... sums) const {
    Index indices[Rank];
    find_indices(i, indices);
    call(std::make_integer_sequence<int, Rank>(), indices, sums...);
  }

  /// The iterations from `begin` up to `end`, on a CPU.
  template <class... Sums>
  __attribute__((always_inline)) void run(i64 begin, i64 end, Sums&... sums) const {
    run_after([] {}, begin, end, sums...);
  }

  /// The same, each after prepare(). It divides only at the start of a line.
  template <class Prepare, class... Sums>
  __attribute__((always_inline)) void run_after(const Prepare& prepare, i64 begin, i64 end, Sums&... sums) const {
    constexpr int inner = LeftFastest ? 0 : Rank - 1;
    while (begin < end) {
      Index indices[Rank];
      find_indices(begin, indices);
      const i64 count = min(end - begin, lower_[inner] + extents_[inner] - static_cast<i64>(indices[inner]));
      for (i64 k = 0; k < count; ++k, ++indices[inner]) {
        prepare();
        call(std::make_integer_sequence<int, Rank>(), indices, sums...);
      }
      begin += count;
    }
  }

 private:
  TESSEL_FUNCTION void find_indices(i64 i, Index (&indices)[Rank]) const {
    TESSEL_UNROLL
    for (int step = 0; step < Rank; ++step) {
      const int d = LeftFastest ? step : Rank - 1 - step;
      const i64 outer = step + 1 < Rank ? by_extent_[d].quotient(i) : 0;
      indices[d] = static_cast<Index>(lower_[d] + i - outer * extents_[d]);
      i = outer;
    }
  }

  TESSEL_MAY_CALL_HOST
  template <int... D, class... Sums>
  TESSEL_FUNCTION void call(std::integer_sequence<int, D...> /*dimensions*/, const Index (&indices)[Rank],
                            Sums&... sums) const {
    if constexpr (std::is_void_v<Tag>) {
      body_(indices[D]..., sums...);
    } else {
      body_(Tag{}, indices[D]..., sums...);
    }
  }

  Body body_;
  i64 count_ = 1;
  i64 lower_[Rank] = {};
  i64 extents_[Rank] = {};
  Divider by_extent_[Rank];
};

/// `loop(function, range, body)` makes the loop, and `takes<Body, Sums...>` says whether the body fits it.
template <class Range, class = void>
struct Loops {
  static constexpr bool is_range = false;
  template <class Body, class... Sums>
  static constexpr bool takes = true;
};

template <class Tag, class... Indices>
struct BodyArguments {
  static constexpr bool is_range = true;
  template <class Body, class... Sums>
  static constexpr bool takes =
      std::conditional_t<std::is_void_v<Tag>, std::is_invocable<const Body&, Indices..., Sums&...>,
                         std::is_invocable<const Body&, Tag, Indices..., Sums&...>>::value;
};

template <class Count>
struct Loops<Count, std::enable_if_t<is_integer<Count>>> : BodyArguments<void, i64> {
  template <class Body>
  static BoxLoop<Body, void, i64, 1, true> loop(const char* function, Count n, const Body& body) {
    const Count lower[] = {0};
    const Count upper[] = {n};
    return {function, body, lower, upper};
  }
};

template <class... Properties>
struct Loops<Kokkos::RangePolicy<Properties...>>
    : BodyArguments<typename Kokkos::RangePolicy<Properties...>::work_tag,
                    typename Kokkos::RangePolicy<Properties...>::member_type> {
  using Policy = Kokkos::RangePolicy<Properties...>;
  using Index = typename Policy::member_type;

  template <class Body>
  static BoxLoop<Body, typename Policy::work_tag, Index, 1, true> loop(const char* function, const Policy& policy,
                                                                       const Body& body) {
    const Index lower[] = {policy.begin()};
    const Index upper[] = {policy.end()};
    return {function, body, lower, upper};
  }
};

template <class Policy, class Dimensions = std::make_integer_sequence<int, static_cast<int>(Policy::rank)>>
struct BoxArguments;
template <class Policy, int... D>
struct BoxArguments<Policy, std::integer_sequence<int, D...>>
    : BodyArguments<typename Policy::work_tag, std::enable_if_t<D >= 0, typename Policy::index_type>...> {};

template <class... Properties>
struct Loops<Kokkos::MDRangePolicy<Properties...>> : BoxArguments<Kokkos::MDRangePolicy<Properties...>> {
  using Policy = Kokkos::MDRangePolicy<Properties...>;

  template <class Body>
  static BoxLoop<Body, typename Policy::work_tag, typename Policy::index_type, static_cast<int>(Policy::rank),
                 Policy::inner_direction == Kokkos::Iterate::Left>
  loop(const char* function, const Policy& policy, const Body& body) {
    return {function, body, policy.m_lower, policy.m_upper};
  }
};

}  // namespace tessel::detail
