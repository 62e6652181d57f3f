// Sums, scans, selection, binning and deposition.
#pragma once

#include <tessel/compact.hpp>
#include <tessel/detail/backend/launch_members.hpp>
#include <tessel/digest.hpp>
#include <tessel/reduce.hpp>
#include <tessel/scan.hpp>
#include <tessel/scatter.hpp>
#include <tessel/sort.hpp>
#include <tessel/sums.hpp>

#include "golden/own_kernel_cases.hpp"

namespace tessel::app {

/// Its products are plain, so a compiler may try to fuse them into the sums.
template <class Exec>
struct AddMoments {
  Grid<double, Exec> x;

  KOKKOS_FUNCTION void operator()(int i, int j, Sum& first, Sum& second) const {
    first += x(i, j);
    second += x(i, j) * x(i, j);
  }
};

template <class Exec>
struct IsPositive {
  Vector<double, Exec> x;

  KOKKOS_FUNCTION bool operator()(std::int64_t i) const { return x(i) > 0; }
};

struct Larger {
  KOKKOS_FUNCTION float operator()(float a, float b) const { return a < b ? b : a; }
};

/// Team t sums and scans the squares in column t.
template <class Exec>
struct SumInTeams {
  Grid<double, Exec> x;
  Vector<double, Exec> sums;

  KOKKOS_FUNCTION void operator()(const typename Kokkos::TeamPolicy<Exec>::member_type& member) const {
    const auto column = Kokkos::subview(x, Kokkos::ALL, member.league_rank());
    const auto square = [&](std::int64_t i) { return column(i) * column(i); };
    const std::int64_t n = x.extent(0) - 97 * member.league_rank();
    const double sum = team::sum(member, n, square);
    team::inclusive_scan(member, n, square, column);
    Kokkos::single(Kokkos::PerTeam(member), [&] { sums(member.league_rank()) = sum; });
  }
};

/// Four particles in a row share a node.
template <class Exec>
struct DepositSquares {
  ScatterSums<2, Exec> sums;
  Vector<double, Exec> x;

  KOKKOS_FUNCTION void operator()(int i) const {
    auto grid_of = sums.access();
    (*this)(i, grid_of);
  }

  template <class GridOf>
  KOKKOS_FUNCTION void operator()(std::int64_t i, GridOf& grid_of) const {
    grid_of(i / 4 % 30, i % 7) += x(i) * x(i);
    grid_of(i / 4 % 29, 3) -= x(i);
  }
};

template <class Exec>
void add_sum_cases(CaseList<Exec>& list) {
  constexpr std::size_t n = case_size;
  Context<Exec>* const on = &list.context();
  {
    const auto x = list.template reals<double>(n);
    const auto y = list.template reals<double>(n);
    const auto total = as_scalar(list.template blank<double>(1));
    list.add("dot", [=] { dot(*on, x, y, total); });
  }
  {
    const auto x = list.template scalars<Kokkos::complex<float>>(n);
    const auto total = as_scalar(list.template blank<Kokkos::complex<float>>(1));
    list.add("dot.complex", [=] { dot(*on, x, x, total); });
  }
  {
    const auto values = list.template integers<int>(n, 1 << 30);
    const auto total = as_scalar(list.template blank<std::int64_t>(1));
    list.add("sum.integers", [=] { sum(*on, values, total); });
  }
  {
    const AddMoments<Exec> body{as_grid(list.template reals<double>(301 * 203), 301, 203)};
    const auto first = as_scalar(list.template blank<double>(1));
    const auto second = as_scalar(list.template blank<double>(1));
    const Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>> box({0, 0}, {301, 203});
    list.add("parallel_sum", [=] { parallel_sum(*on, "tessel::golden::moments", box, body, first, second); });
  }
  const Bundle rows = views(list.template reals<double>(n));
  const auto hash = as_scalar(list.template blank<std::uint64_t>(1));
  list.add("digest", [=] { digest(*on, rows, hash); });
}

template <class Exec>
void add_reduction_cases(CaseList<Exec>& list) {
  constexpr std::size_t n = case_size;
  Context<Exec>* const on = &list.context();
  std::vector<int> offsets{0};
  std::vector<int> keys;
  for (int length = 0; keys.size() < n; length = keys.size() < n / 2 ? (length * 5 + 3) % 97 : 40000) {
    keys.resize(std::min(keys.size() + length, n), static_cast<int>(offsets.size()));
    offsets.push_back(static_cast<int>(keys.size()));
  }
  {
    const auto starts = list.array(offsets);
    const auto values = list.template reals<double>(n);
    const auto sums = list.template blank<double>(offsets.size() - 1);
    list.add("segmented_reduce", [=] { segmented_reduce(*on, starts, values, sums); });
  }
  {
    const auto runs = list.array(keys);
    const auto values = list.template reals<double>(n);
    const auto names = list.template blank<int>(offsets.size());
    const auto sums = list.template blank<double>(offsets.size());
    const auto count = as_scalar(list.template blank<int>(1));
    list.add("reduce_by_key", [=] { reduce_by_key(*on, runs, values, names, sums, count); });
  }
  const SumInTeams<Exec> body{as_grid(list.template reals<double>(700 * 7), 700, 7), list.template blank<double>(7)};
  list.add("team.sum", [exec = on->space(), body] {
    constexpr bool gpu = detail::is_gpu<Exec>;
    detail::launch_members("tessel::golden::own_kernel", Kokkos::TeamPolicy<Exec>(exec, 7, gpu ? 12 : 1, gpu ? 8 : 1),
                           body);
  });
}

template <class Exec>
void add_scan_cases(CaseList<Exec>& list) {
  constexpr std::size_t n = 2 * case_size;
  Context<Exec>* const on = &list.context();
  {
    const auto terms = list.template reals<double>(n);
    list.add("inclusive_scan", [=] { inclusive_scan(*on, terms, terms); });
  }
  {
    const auto terms = list.template reals<float>(n);
    const auto sums = list.template blank<float>(n + 1);
    list.add("exclusive_scan.float", [=] { exclusive_scan(*on, terms, sums); });
  }
  {
    const auto counts = list.template integers<int>(n, 100);
    const auto offsets = list.template blank<int>(n + 1);
    list.add("exclusive_scan.integers", [=] { exclusive_scan(*on, counts, offsets); });
  }
  {
    const auto terms = list.template reals<float>(n);
    list.add("inclusive_scan.op", [=] { inclusive_scan(*on, terms, terms, -1, Larger()); });
  }
}

template <class Exec>
void add_selection_cases(CaseList<Exec>& list) {
  constexpr std::size_t n = case_size / 4;
  Context<Exec>* const on = &list.context();
  const auto bundle_of = [&list](const auto& x) { return views(x, as_grid(list.template reals<float>(3 * n), n, 3)); };
  {
    const IsPositive<Exec> test{list.template reals<double>(n)};
    const auto indices = list.template blank<int>(n);
    const auto count = as_scalar(list.template blank<int>(1));
    list.add("find_all", [=] { find_all(*on, n, test, indices, count); });
  }
  {
    const IsPositive<Exec> test{list.template reals<double>(n)};
    const Bundle source = bundle_of(test.x);
    const Bundle destination = bundle_of(list.template blank<double>(n));
    const auto count = as_scalar(list.template blank<int>(1));
    list.add("copy_if", [=] { copy_if(*on, test, source, destination, count); });
  }
  {
    const IsPositive<Exec> test{list.template reals<double>(n)};
    const Bundle rows = bundle_of(test.x);
    const auto count = as_scalar(list.template blank<int>(1));
    list.add("remove_if", [=] { remove_if(*on, test, rows, count); });
  }
  {
    const auto cell = list.template integers<int>(n, 700);
    const Bundle rows = bundle_of(cell);
    const auto offsets = list.template blank<int>(701);
    list.add("bin_by_key", [=] { bin_by_key(*on, cell, offsets, rows); });
  }
  {
    const auto cell = list.template integers<int>(3001, 700);
    const auto rows = list.template reals<double>(3001);
    const auto offsets = list.template blank<int>(701);
    list.add("bin_by_key.small", [=] { bin_by_key(*on, cell, offsets, rows); });
  }
  for (const bool in_own_launch : {true, false}) {
    const auto grid = as_grid(list.template reals<double>(30 * 7), 30, 7);
    const DepositSquares<Exec> body{{*on, grid, 1}, list.template reals<double>(n)};
    list.add(in_own_launch ? "ScatterSums" : "parallel_deposit", [=] {
      const char* const label = "tessel::golden::own_kernel";
      body.sums.reset(*on);
      if (in_own_launch) {
        Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(on->space(), 0, n), body);
      } else {
        parallel_deposit(*on, label, n, body, body.sums);
      }
      body.sums.contribute(*on, grid);
    });
  }
  const auto grid = as_grid(list.template reals<double>(30 * 7), 30, 7);
  const DepositSquares<Exec> body{{*on, grid, 1}, list.template reals<double>(n / 10)};
  list.add("ScatterSums.drain", [=] {
    parallel_deposit(*on, "tessel::golden::own_kernel", n / 10, body, body.sums);
    body.sums.drain(*on, grid);
  });
}

}  // namespace tessel::app
