// relax WORD...: a few steps of a small code, with the habits that its words name. The word "-" reads more from
// standard input.
#include <Kokkos_Core.hpp>
#include <iostream>
#include <set>
#include <string>

namespace relax {

using Reals = Kokkos::View<float*>;
constexpr int points = 256;

KOKKOS_INLINE_FUNCTION void keep_least(float& least, float value) {
  least = value < least ? value : least;  // the helper
}

/// Three Views, on three lines, with one cause.
void smooth_in_place(const Reals& u, const Reals& v, const Reals& w) {
  Kokkos::parallel_for(
      "smooth", points - 1, KOKKOS_LAMBDA(int i) {
        u(i) += u(i + 1);
        v(i) += v(i + 1);
        keep_least(w(0), static_cast<float>(-i));  // its caller
      });
}

void run(const std::set<std::string>& habits) {
  const Reals u("u", points);
  const Reals total("total", 1);
  const Reals scaled("scaled", points);
  Kokkos::parallel_for(
      "start", points, KOKKOS_LAMBDA(int i) { u(i) = 1 / (1 + static_cast<float>(i)); });
  if (habits.count("race") != 0) {
    smooth_in_place(u, Reals("v", points), Reals("w", 1));
  }
  if (habits.count("helper") != 0) {
    Kokkos::parallel_for(
        "least", points, KOKKOS_LAMBDA(int i) { keep_least(scaled(0), -u(i)); });  // the other caller
  }
  if (habits.count("atomics") != 0) {
    Kokkos::parallel_for(
        "add up", points, KOKKOS_LAMBDA(int i) { Kokkos::atomic_add(&total(0), u(i)); });
  }
  if (habits.count("small-teams") != 0) {
    Kokkos::parallel_for(
        "by team", Kokkos::TeamPolicy<>(1, Kokkos::AUTO), KOKKOS_LAMBDA(const Kokkos::TeamPolicy<>::member_type& team) {
          scaled(team.team_size() == 32 ? 0 : team.team_rank()) = static_cast<float>(team.team_rank());
        });
  }
  Kokkos::parallel_for(
      "scale", points, KOKKOS_LAMBDA(int i) { scaled(i) = u(i) * total(0); });
  if (habits.count("abort") != 0) {
    Kokkos::parallel_for(
        "give up", 1, KOKKOS_LAMBDA(int /*i*/) { Kokkos::abort("a kernel gives up"); });
  }
}

}  // namespace relax

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  std::set<std::string> habits(argv + 1, argv + argc);
  for (std::string word; habits.count("-") != 0 && std::cin >> word;) {
    habits.insert(word);
  }
  if (habits.count("idle") == 0) {
    relax::run(habits);
  }
  std::cout << "done\n";
  return habits.count("fail") != 0 ? 3 : 0;
}
