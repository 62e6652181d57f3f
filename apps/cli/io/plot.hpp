// Pictures of a histogram: bars of text, and SVG.
#pragma once

#include <string>
#include <vector>

namespace tessel::cli {

/// Bins of equal width from `low` to `high`.
struct Bars {
  std::string title;
  /// What the samples are.
  std::string variable;
  /// What the heights are: "count" or "weight".
  std::string quantity;
  double low;
  double high;
  std::vector<double> heights;
};

/// A line for each bin, or for each run of bins if there are many.
std::string format_bars(const Bars& bars);
std::string format_svg(const Bars& bars);

}  // namespace tessel::cli
