// The steps of block_thomas.hpp for one small system, by a group of lanes, on blocks that are staged in scratch.
//
// A lane takes a row to eliminate a diagonal block, and for a right-hand side. It takes a column to solve for the upper
// block, and keeps that in registers for the next product. So all lanes divide at once, and no register is indexed.
#pragma once

#include <tessel/detail/backend/prepared_divisor.hpp>
#include <tessel/detail/block_tridiagonal/tuning.hpp>
#include <tessel/detail/lu/register_panel.hpp>

namespace tessel::detail::block_tridiagonal {

using lu::unrolled;

/// A block in scratch, with zeros around it when it arrives. Both strides are odd, which spreads a column, and the same
/// entry of several systems, over the banks.
template <class T, int Order>
struct StagedBlock {
  static constexpr int row_stride = Order + 1;
  T entries[Order * row_stride + 1];

  TESSEL_FUNCTION T& operator()(int i, int j) { return entries[i * row_stride + j]; }
  TESSEL_FUNCTION const T& operator()(int i, int j) const { return entries[i * row_stride + j]; }
};

/// `Order` neighbouring lanes, for blocks of order m. All lanes of a warp call each function together.
template <class T, int Order, class Team>
class LaneGroup {
 public:
  using Block = StagedBlock<T, Order>;

  TESSEL_FUNCTION LaneGroup(const Team& team, int m, bool has_system)
      : team_(team), m_(m), lane_(team.lane() & (Order - 1)), works_(has_system && lane_ < m) {}

  /// Whether this lane has a row and a column.
  TESSEL_FUNCTION bool works() const { return works_; }

  // These are for RegisterPanel.
  TESSEL_FUNCTION static int lanes() { return Order; }
  TESSEL_FUNCTION int lane() const { return lane_; }
  template <class Value>
  TESSEL_FUNCTION Value shuffle(const Value& value, int from) const {
    return team_.shuffle(value, team_.lane() - lane_ + from);
  }
  template <class Panel>
  TESSEL_FUNCTION u32 find_pivot(const Panel& panel, int k) const {
    return warp_argmax_index<Order, Order * Order>(team_, panel.candidate(*this, k));
  }

  /// Subtracts from `diagonal` the product of `lower` and the last upper block that was solved for.
  TESSEL_FUNCTION void update_diagonal(Block& diagonal, const Block& lower) const {
    constexpr int rows = 4;
    TESSEL_UNROLL_BY(1)
    for (int first = 0; first < m_ && works_; first += rows) {
      T entries[rows];
      unrolled<rows>([&](int i) { entries[i] = diagonal(first + i, lane_); });
      each_step([&](int k) {
        unrolled<rows>([&](int i) { entries[i] = minus_product(entries[i], lower(first + i, k), column_[k]); });
      });
      unrolled<rows>([&](int i) { diagonal(first + i, lane_) = entries[i]; });
    }
  }

  /// Sets `pivot` to that of the step with this lane's number.
  TESSEL_FUNCTION void factor(Block& diagonal, bool pivoting, int& pivot) const {
    lu::RegisterPanel<T, 1, Order, Order> panel;
    panel.position[0] = works_ ? lane_ : +decltype(panel)::absent;
    unrolled<Order>([&](int j) { panel.entries[0][j] = diagonal(lane_, j); });
    panel.eliminate(*this, m_, pivoting, [&](int k, int row, u32 /*holder*/) { pivot = k == lane_ ? row : pivot; });
    const Team& team = team_;
    team.sync_lanes();  // each row is read before another takes its place
    if (works_) {
      unrolled<Order>([&](int j) { diagonal(panel.position[0], j) = panel.entries[0][j]; });
    }
  }

  /// The row that the swaps bring to this lane's position.
  TESSEL_FUNCTION int origin(int pivot) const {
    int row = lane_;
    each_step_backward([&](int k) {
      const int other = shuffle(pivot, k);
      row = row == k ? other : row == other ? k : row;
    });
    return works_ ? row : lane_;
  }

  TESSEL_FUNCTION void solve_for_upper(const Block& factors, int origin, Block& upper) {
    unrolled<Order>([&](int i) { column_[i] = upper(shuffle(origin, i), lane_); });
    const auto subtract = [&](int k, int begin, int end) {
      unrolled<Order>([&](int i) {
        column_[i] = i >= begin && i < end ? minus_product(column_[i], factors(i, k), column_[k]) : column_[i];
      });
    };
    if (works_) {
      each_step([&](int k) { subtract(k, k + 1, Order); });
      each_step_backward([&](int k) {
        column_[k] = lu::unknown_of(column_[k], factors(k, k));
        subtract(k, 0, k);
      });
      unrolled<Order>([&](int i) { upper(i, lane_) = column_[i]; });
    }
  }

  /// This lane's entry of b - a x, given its entries of b and x.
  TESSEL_FUNCTION T minus_block_product(T b, const Block& a, const T& x) const {
    each_step([&](int k) { b = minus_product(b, a(lane_, k), shuffle(x, k)); });
    return b;
  }

  /// This lane's entry of the solution, given its entry of the right-hand side.
  TESSEL_FUNCTION T solve(const Block& factors, int origin, const T& b) const {
    const auto subtract = [&](T& x, int k, const T& unknown, bool waits) {
      const T updated = minus_product(x, factors(lane_, k), shuffle(unknown, k));
      x = waits && works_ ? updated : x;
    };
    T x = shuffle(b, origin);
    each_step([&](int k) { subtract(x, k, x, lane_ > k); });
    const PreparedDivisor<T> pivot(works_ ? lu::divisor_of(factors(lane_, lane_)) : T{1});
    T quick = x;
    each_step_backward([&](int k) { subtract(quick, k, pivot.by_reciprocal(quick), lane_ < k); });
    if (team_.ballot(works_ && !pivot.suits(quick)) == 0) {
      return pivot.by_reciprocal(quick);
    }
    TESSEL_UNROLL_BY(1)
    for (int k = m_ - 1; k >= 0; --k) {
      subtract(x, k, quotient(x, pivot.divisor()), lane_ < k);
    }
    return quotient(x, pivot.divisor());
  }

 private:
  /// A smaller group would have taken blocks of half this order.
  TESSEL_FUNCTION bool has_step(int k) const { return k <= (Order > tuning::least_lanes ? Order / 2 : 0) || k < m_; }

  template <class Visit>
  TESSEL_FUNCTION void each_step(const Visit& visit) const {
    unrolled<Order>([&](int k) {
      if (has_step(k)) {
        visit(k);
      }
    });
  }

  template <class Visit>
  TESSEL_FUNCTION void each_step_backward(const Visit& visit) const {
    unrolled<Order>([&](int step) {
      if (has_step(Order - 1 - step)) {
        visit(Order - 1 - step);
      }
    });
  }

  const Team& team_;
  int m_;
  int lane_;
  bool works_;
  T column_[Order] = {};
};

}  // namespace tessel::detail::block_tridiagonal
