#include <algorithm>
#include <functional>
#include <iomanip>
#include <iostream>
#include <random>

#include "build_info.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/verify.hpp"

namespace tessel::cli {
namespace {

struct Check {
  const char* name;
  std::function<Elements(const std::string& space)> run;
};

/// Each is large enough to take several teams on every space, and so the paths that the small founding cases do not.
std::vector<Check> checks() {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run checks the same input
  const auto reals = [&](std::size_t n) {
    std::vector<double> values(n);
    std::generate(values.begin(), values.end(), [&] { return std::normal_distribution<double>()(random); });
    return values;
  };
  const std::vector<double> doubles = reals(100000);
  std::vector<std::uint16_t> shorts(doubles.size());
  std::generate(shorts.begin(), shorts.end(), [&] { return random() % 5000; });
  constexpr std::size_t order = 200;
  const LinearSystem system{order, 3, reals(order * order), reals(order * 3)};
  return {
      {"sort", [=](const std::string& space) { return sort_on(space, doubles, true, false); }},
      {"argsort", [=](const std::string& space) { return sort_on(space, shorts, false, true); }},
      {"histogram, uniform bins",
       [=](const std::string& space) {
         return histogram_on(space, doubles, {1000, -3, 3, false});
       }},
      {"histogram, integer bins",
       [=](const std::string& space) {
         return histogram_on(space, shorts, {65536, 0, 65535, true});
       }},
      {"solve", [=](const std::string& space) { return solve_on(space, system).x; }},
      {"tournament_select",
       [=](const std::string& space) {
         return select_on(space, doubles, {100000, 5, 0.8});
       }},
      {"for_each_tile",
       [](const std::string& space) {
         return mandelbrot_on(space, {301, 203, 8, 200});
       }},
  };
}

}  // namespace

int run_doctor(const Common& common, int /*repeats*/) {
  std::cout << "Tessel " << tessel_version << ", built with " << build_summary << '\n';
  print_kokkos_configuration(std::cout);
  std::cout << '\n';
  const std::vector<std::string> spaces = spaces_to_compare(common);
  bool all_equal = true;
  for (const Check& check : checks()) {
    const Elements expected = check.run(spaces[0]);
    for (std::size_t space = 1; space < spaces.size(); ++space) {
      const bool equal = same_bits(check.run(spaces[space]), expected);
      std::cout << std::left << std::setw(26) << check.name << std::setw(14) << spaces[space]
                << (equal ? "equals Serial" : "DIFFERS from Serial") << std::endl;
      all_equal = all_equal && equal;
    }
  }
  return all_equal ? exit_done : exit_failed;
}

}  // namespace tessel::cli
