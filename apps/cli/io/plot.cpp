#include "cli/io/plot.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <sstream>

#include "cli/io/unicode.hpp"

namespace tessel::cli {
namespace {

/// The sums of runs of `joined` bins. The last run may be shorter.
struct Runs {
  std::size_t joined;
  std::vector<double> heights;
  /// Of the finite heights and zero.
  double least = 0;
  double greatest = 0;

  Runs(const Bars& bars, std::size_t most) : joined((bars.heights.size() + most - 1) / most) {
    heights.resize((bars.heights.size() + joined - 1) / joined);
    for (std::size_t bin = 0; bin < bars.heights.size(); ++bin) {
      heights[bin / joined] += bars.heights[bin];
    }
    for (const double height : heights) {
      least = std::isfinite(height) ? std::min(least, height) : least;
      greatest = std::isfinite(height) ? std::max(greatest, height) : greatest;
    }
    greatest = least == greatest ? 1 : greatest;
  }

  /// From 0 at the least height to 1 at the greatest. Halves are taken so that the difference cannot overflow.
  [[nodiscard]] double fraction(double height) const {
    const double part = (height / 2 - least / 2) / (greatest / 2 - least / 2);
    return std::isfinite(part) ? part : 0;
  }
};

double run_edge(const Bars& bars, const Runs& runs, std::size_t run) {
  const auto bins = static_cast<double>(bars.heights.size());
  return bars.low + (bars.high - bars.low) * std::min(1.0, static_cast<double>(run * runs.joined) / bins);
}

/// As many digits as tell numbers apart that differ by `step`.
std::string label(double value, double step) {
  const double digits = std::log10(std::abs(value) / step) + 3;
  std::ostringstream text;
  text << std::setprecision(std::isfinite(digits) ? static_cast<int>(std::clamp(digits, 6.0, 17.0)) : 6) << value;
  return text.str();
}

/// A few round numbers from low to high: multiples of 1, 2 or 5 times a power of ten.
std::vector<double> ticks_between(double low, double high) {
  const double rough = high / 8 - low / 8;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * power;
  for (const double factor : {5, 2, 1}) {
    step = factor * power >= rough ? factor * power : step;
  }
  std::vector<double> ticks;
  for (int i = 0; i <= 8; ++i) {
    if (const double tick = (std::ceil(low / step) + i) * step + 0.0; tick <= high) {
      ticks.push_back(tick);
    }
  }
  return ticks.size() >= 2 ? ticks : std::vector<double>{low, high};
}

std::string as_markup(const std::string& text) {
  std::string markup;
  for (const char32_t letter : visible_characters(text)) {
    if (letter == '<' || letter == '>' || letter == '&' || letter > '~') {
      markup += "&#" + std::to_string(letter) + ";";
    } else {
      markup += static_cast<char>(letter);
    }
  }
  return markup;
}

}  // namespace

std::string format_bars(const Bars& bars) {
  constexpr int width = 48;
  const Runs runs(bars, 64);
  const double step = run_edge(bars, runs, 1) - bars.low;
  const auto column = [&](double height) {
    return static_cast<std::size_t>(std::lround(runs.fraction(height) * width));
  };
  std::ostringstream text;
  text << std::setw(14) << "from" << std::setw(14) << bars.quantity << '\n' << std::setprecision(10);
  for (std::size_t run = 0; run < runs.heights.size(); ++run) {
    const double height = runs.heights[run];
    const double drawn = std::isfinite(height) ? height : 0;
    const std::size_t left = column(std::min(drawn, 0.0));
    text << std::setw(14) << label(run_edge(bars, runs, run), step) << ' ' << std::setw(13) << height << ' '
         << std::string(left, ' ') << std::string(column(std::max(drawn, 0.0)) - left, '#') << '\n';
  }
  if (runs.joined > 1) {
    text << "each line adds up " << runs.joined << " bins; -o or a pipe gives them all\n";
  }
  return text.str();
}

std::string format_svg(const Bars& bars) {
  constexpr double left = 100;
  constexpr double right = 760;
  constexpr double top = 50;
  constexpr double bottom = 420;
  const Runs runs(bars, 660);
  const auto x_of = [&](double value) { return left + (value - bars.low) / (bars.high - bars.low) * (right - left); };
  const auto y_of = [&](double height) { return bottom - runs.fraction(height) * (bottom - top); };
  std::ostringstream svg;
  const auto write = [&](double x, double y, const std::string& attributes, const std::string& text) {
    svg << "<text x='" << x << "' y='" << y << "' " << attributes << '>' << as_markup(text) << "</text>\n";
  };
  const auto stroke = [&](double x, double y, double to_x, double to_y, const char* colour) {
    svg << "<path d='M" << x << ' ' << y << 'L' << to_x << ' ' << to_y << "' stroke='" << colour << "'/>\n";
  };
  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='480' viewBox='0 0 800 480' "
         "font-family='sans-serif' font-size='13'>\n<rect width='800' height='480' fill='white'/>\n";

  const std::vector<double> levels = ticks_between(runs.least, runs.greatest);
  for (const double level : levels) {
    stroke(left - 5, y_of(level), right, y_of(level), "#ddd");
    write(left - 9, y_of(level) + 4, "text-anchor='end'", label(level, levels[1] - levels[0]));
  }
  svg << "<path fill='#3b73a8' d='M" << left << ' ' << y_of(0);
  for (std::size_t run = 0; run < runs.heights.size(); ++run) {
    svg << 'V' << y_of(std::isfinite(runs.heights[run]) ? runs.heights[run] : 0) << 'H'
        << x_of(run_edge(bars, runs, run + 1));
  }
  svg << 'V' << y_of(0) << "Z'/>\n";
  const std::vector<double> marks = ticks_between(bars.low, bars.high);
  for (const double mark : marks) {
    stroke(x_of(mark), bottom, x_of(mark), bottom + 5, "black");
    write(x_of(mark), bottom + 20, "text-anchor='middle'", label(mark, marks[1] - marks[0]));
  }
  stroke(left, top, left, bottom, "black");
  stroke(left, bottom, right, bottom, "black");

  write((left + right) / 2, 28, "text-anchor='middle' font-size='16'", bars.title);
  write((left + right) / 2, 466, "text-anchor='middle'", bars.variable);
  write(-(top + bottom) / 2, 20, "text-anchor='middle' transform='rotate(-90)'",
        bars.quantity + (runs.joined > 1 ? " in " + std::to_string(runs.joined) + " bins" : ""));
  svg << "</svg>\n";
  return svg.str();
}

}  // namespace tessel::cli
