// A lopsided binary tree of small tasks, which is known only as it is walked.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tessel/queue.hpp>
#include <utility>
#include <vector>

#include "bench/spaces.hpp"

namespace tessel::bench {

/// Nodes are numbered in preorder, so a subtree is a range.
struct Subtree {
  int root;
  int nodes;
  std::uint32_t inherited;
};

/// A task stores a hash of its parent's, which also picks the first child's share of the nodes: up to a quarter.
struct GrowTree {
  std::uint32_t* hashes;

  /// Does the part of the task that falls to one of its two sides.
  template <class Spawn>
  KOKKOS_INLINE_FUNCTION void grow(const Subtree& tree, int side, const Spawn& spawn) const {
    std::uint32_t hash = (tree.inherited + tree.root) * 0x9E3779B1;
    hash = (hash ^ hash >> 15) * 0x85EBCA6B;
    const auto few = static_cast<int>(std::uint64_t{hash} * static_cast<std::uint32_t>(tree.nodes) >> 34);
    if (side == 0) {
      hashes[tree.root] = hash;
    }
    const Subtree child{tree.root + 1 + (side == 0 ? 0 : few), side == 0 ? few : tree.nodes - 1 - few, hash};
    if (child.nodes > 0) {
      spawn(child);
    }
  }

  template <class Member, class Spawn>
  KOKKOS_INLINE_FUNCTION void operator()(const Member& member, const Subtree& tree, const Spawn& spawn) const {
    for (int side = member.team_rank(); side < 2; side += member.team_size()) {
      grow(tree, side, spawn);
    }
  }
};

/// Runs one level of the tree, and lists the next.
template <class Exec>
struct GrowLevel {
  GrowTree body;
  const Subtree* level;
  Subtree* next;
  int* next_count;

  KOKKOS_INLINE_FUNCTION void append(const Subtree& child) const {
    next[Kokkos::atomic_fetch_add(next_count, 1)] = child;
  }

  KOKKOS_INLINE_FUNCTION void operator()(const typename Kokkos::TeamPolicy<Exec>::member_type& member) const {
    body(member, level[member.league_rank()], [&](const Subtree& child) { append(child); });
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    for (int side = 0; side < 2; ++side) {
      body.grow(level[i], side, [&](const Subtree& child) { append(child); });
    }
  }
};

template <class Exec>
class TreeWork {
  static constexpr int team_size = is_gpu<Exec> ? 32 : 1;
  static constexpr int most_levels = 4096;

 public:
  explicit TreeWork(std::size_t nodes)
      : hashes_("hashes", nodes), level_("level", nodes), next_("next", nodes), counts_("counts", most_levels) {}

  void prepare(std::uint64_t seed) {
    root_ = {0, static_cast<int>(hashes_.size()), static_cast<std::uint32_t>(random_word(seed, 0))};
    app::overwrite(level_, std::vector{root_});
    Kokkos::deep_copy(hashes_, 0);
    Kokkos::deep_copy(counts_, 0);
  }

  [[nodiscard]] bool verify() const {
    std::vector<std::uint32_t> expected(hashes_.size());
    for (std::vector<Subtree> stack{root_}; !stack.empty();) {
      const Subtree tree = stack.back();
      stack.pop_back();
      for (const int side : {1, 0}) {
        Subtree child{};
        GrowTree{expected.data()}.grow(tree, side, Keep{&child});
        if (child.nodes > 0) {
          stack.push_back(child);
        }
      }
    }
    return app::download(hashes_) == expected;
  }

  void grow_by_tasks() {
    run_tasks(context_, "tree", Kokkos::subview(level_, std::pair{0, 1}), GrowTree{hashes_.data()}, {0, team_size});
  }

  /// The host reads each level's size, to launch the next.
  void grow_by_levels(bool in_teams) const {
    const Exec& exec = context_.space();
    Subtree* level = level_.data();
    Subtree* next = next_.data();
    for (int depth = 0, count = 1; count > 0 && depth < most_levels; ++depth, std::swap(level, next)) {
      const GrowLevel<Exec> kernel{{hashes_.data()}, level, next, counts_.data() + depth};
      if (in_teams) {
        Kokkos::parallel_for("level", Kokkos::TeamPolicy<Exec>(exec, count, team_size), kernel);
      } else {
        Kokkos::parallel_for("level", Range<Exec>(exec, 0, count), kernel);
      }
      Kokkos::deep_copy(exec, count, Kokkos::subview(counts_, depth));
      exec.fence();
    }
  }

  std::vector<Contender> contenders() {
    return {{"Tessel", [this] { grow_by_tasks(); }},
            {"a launch per level", [this] { grow_by_levels(true); }, is_gpu<Exec> ? 2.0 : 0},
            {"the same, no teams", [this] { grow_by_levels(false); }}};
  }

  struct Keep {
    Subtree* kept;
    KOKKOS_INLINE_FUNCTION void operator()(const Subtree& child) const { *kept = child; }
  };

 private:
  Context<Exec> context_;
  app::Vector<std::uint32_t, Exec> hashes_;
  app::Vector<Subtree, Exec> level_;
  app::Vector<Subtree, Exec> next_;
  app::Vector<int, Exec> counts_;
  Subtree root_{};
};

}  // namespace tessel::bench
