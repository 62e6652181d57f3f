// A quicksort in rounds, whose second round starts with a count of one task. That task is what the previous sort left
// in the list, and it runs beside the real ones. A first sort is right, and no access is ever out of bounds.
#pragma once

#include <Kokkos_Core.hpp>
#include <utility>

namespace tessel::examples {

template <class Exec>
class RoundSorter {
 public:
  using Keys = Kokkos::View<int*, typename Exec::memory_space>;

  RoundSorter(int capacity, bool fixed)
      : tasks_("tasks", capacity), next_tasks_("next_tasks", capacity), next_count_("next_count"), fixed_(fixed) {}

  void sort(const Exec& exec, const Keys& keys) const {
    Round round{keys, tasks_, next_tasks_, next_count_};
    Kokkos::deep_copy(Kokkos::subview(tasks_, 0), Task{0, static_cast<int>(keys.size())});
    Kokkos::deep_copy(next_count_, fixed_ ? 0 : 1);
    for (int count = 1; count > 0;) {
      Kokkos::parallel_for("partition", Kokkos::RangePolicy<Exec>(exec, 0, count), round);
      Kokkos::deep_copy(count, next_count_);
      Kokkos::deep_copy(next_count_, 0);
      std::swap(round.tasks, round.next_tasks);
    }
  }

  struct Task {
    int begin;
    int end;
  };
  using Tasks = Kokkos::View<Task*, typename Exec::memory_space>;
  using Count = Kokkos::View<int, typename Exec::memory_space>;

  struct Round {
    Keys keys;
    Tasks tasks;
    Tasks next_tasks;
    Count next_count;

    KOKKOS_INLINE_FUNCTION void operator()(int i) const {
      const Task task = tasks(i);
      int split = task.begin;
      for (int j = task.begin; j < task.end; ++j) {
        if (const int key = keys(j); key <= keys(task.end - 1)) {
          keys(j) = keys(split);
          keys(split++) = key;
        }
      }
      spawn({task.begin, split - 1});
      spawn({split, task.end});
    }

    KOKKOS_INLINE_FUNCTION void spawn(Task task) const {
      if (task.end - task.begin > 1) {
        next_tasks(Kokkos::atomic_fetch_add(&next_count(), 1)) = task;
      }
    }
  };

 private:
  Tasks tasks_;
  Tasks next_tasks_;
  Count next_count_;
  bool fixed_;
};

}  // namespace tessel::examples
