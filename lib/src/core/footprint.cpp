// Overlap as a bounded linear Diophantine equation, the form that NumPy's shares_memory gives it. A byte of one View is
// at its start plus a multiple of each stride, and a byte of the other at its end less such multiples. So they share
// one if multiples of all strides can add up to the distance from that start to that end.
#include <algorithm>
#include <numeric>
#include <tessel/detail/core/footprint.hpp>
#include <vector>

namespace tessel::detail {
namespace {

/// The sums of one offset from each axis, and of any number of bytes up to a slack.
class OffsetSums {
 public:
  /// Subviews of one View have the same strides, which merge. The search then has a few choices on each axis, however
  /// large the Views are.
  OffsetSums(std::vector<Footprint::Axis> axes, i64 slack) : slack_(slack) {
    std::sort(axes.begin(), axes.end(), [](const auto& a, const auto& b) { return a.stride < b.stride; });
    for (const Footprint::Axis& axis : axes) {
      if (axis.stride <= slack_ + 1) {
        slack_ += axis.stride * axis.last;
      } else if (!continues_a_level(axis)) {
        levels_.push_back({axis});
      }
    }
    i64 reach = slack_;
    i64 divisor = 0;
    for (Level& level : levels_) {
      level.reach_below = reach;
      level.divisor = divisor = std::gcd(divisor, level.axis.stride);
      reach += level.axis.stride * level.axis.last;
    }
  }

  [[nodiscard]] bool contain(i64 sum) const { return reached(levels_.size(), sum); }

 private:
  struct Level {
    Footprint::Axis axis;
    /// The largest sum of the shorter strides and the slack.
    i64 reach_below = 0;
    /// Of this stride and the shorter ones.
    i64 divisor = 0;
  };

  /// Joins the axis to one whose offsets fill the gaps between its own, if there is such.
  bool continues_a_level(const Footprint::Axis& axis) {
    for (Level& level : levels_) {
      if (const i64 ratio = axis.stride / level.axis.stride;
          axis.stride % level.axis.stride == 0 && ratio <= level.axis.last + 1) {
        level.axis.last += ratio * axis.last;
        return true;
      }
    }
    return false;
  }

  /// Whether the first `count` levels make up a sum that is not negative.
  // NOLINTNEXTLINE(misc-no-recursion): one call deep for each axis
  [[nodiscard]] bool reached(std::size_t count, i64 sum) const {
    if (count == 0) {
      return sum <= slack_;
    }
    const auto& [axis, reach_below, divisor] = levels_[count - 1];
    if (sum % divisor > slack_) {
      return false;
    }
    const i64 most = min(axis.last, sum / axis.stride);
    for (i64 i = ceil_div(max<i64>(0, sum - reach_below), axis.stride); i <= most; ++i) {
      if (reached(count - 1, sum - i * axis.stride)) {
        return true;
      }
    }
    return false;
  }

  std::vector<Level> levels_;  // by ascending stride
  i64 slack_;
};

}  // namespace

bool Footprint::shares_a_byte(const Footprint& other) const {
  std::vector<Axis> axes(axes_, axes_ + rank_);
  axes.insert(axes.end(), other.axes_, other.axes_ + other.rank_);
  return OffsetSums(axes, element_bytes_ + other.element_bytes_ - 2).contain(other.begin_ + other.span_ - 1 - begin_);
}

}  // namespace tessel::detail
