// The workloads of own_workloads.hpp that reach the fills, the shuffle and the task queue.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <tessel/check.hpp>
#include <tessel/tessel.hpp>

#include "examples/adaptive_mandelbrot.hpp"
#include "examples/quicksort.hpp"
#include "queue/task_bodies.hpp"

namespace tessel::own {

template <class T>
using List = Kokkos::View<T*, Kokkos::HostSpace>;

template <class T>
List<T> blank_list(const char* label, int size) {
  return List<T>(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), size);
}

template <class Task>
List<Task> only(const Task& task) {
  List<Task> tasks("first tasks", 1);
  tasks(0) = task;
  return tasks;
}

inline void fill_and_shuffle(const Reference& exec, Outputs& out) {
  const auto reals = blank_list<float>("reals", 300);
  const auto normals = blank_list<float>("normals", 300);
  const auto winners = blank_list<int>("winners", 300);
  const auto dice = blank_list<int>("dice", 300);
  fill_uniform(exec, reals, 0, 1);
  fill_normal(exec, normals, 0, 1);
  fill_integers(exec, dice, 1, 6);
  shuffle(exec, views(normals, dice));
  tournament_select(exec, reals, winners, {3, 1, 0, 0, Goal::maximize, false});
  out.add("normals", normals);
  out.add("dice", dice);
  out.add("winners", winners);
}

/// With a fanout of 50, tasks go into the ring while their parent still runs.
template <int Fanout>
void grow_tree(const Reference& exec, Outputs& out) {
  constexpr int nodes = 400;
  const auto cells = blank_list<std::uint32_t>("cells", nodes * test::GrowBranch::row);
  const List<int> visits("visits", nodes);
  run_tasks(exec, "tree", only(test::Branch{0, nodes, -1}), test::GrowBranch{cells.data(), visits.data(), Fanout},
            {0, 8, nodes, 6});
  out.add("cells", cells);
  out.add("visits", visits);
}

inline void lap_and_overflow_the_ring(const Reference& exec, Outputs& out) {
  const List<int> runs("runs", 2);
  run_tasks(exec, "bursts", only(-1), test::Bursts{runs.data(), 100, 2500}, {0, 4, 100, 3});
  out.add("runs", runs(0));
  try {
    run_tasks(exec, "bursts", only(-1), test::Bursts{&runs(1), 100, 2500}, {0, 4, 50, 3});
  } catch (const std::runtime_error&) {
    return;
  }
  throw std::logic_error("a full queue was not reported");
}

inline void run_task_examples(const Reference& exec, Outputs& out) {
  const auto keys = blank_list<int>("keys", 1000);
  fill_integers(exec, keys, 0, 400);
  examples::Quicksort<Kokkos::HostSpace>(keys).run(exec, {0, 16, 1000, 5});
  out.add("keys", keys);
  const auto pixels = blank_list<int>("pixels", 90 * 120);
  const Kokkos::View<int**, Kokkos::LayoutLeft, Kokkos::HostSpace> image(pixels.data(), 90, 120);
  examples::AdaptiveMandelbrot(image).draw(exec, 12, {0, 16, 1000, 5});
  out.add("pixels", pixels);
}

}  // namespace tessel::own
