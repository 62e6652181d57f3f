// A vector clock that costs nothing to copy, and little to merge with one that it shares a history with.
#pragma once

#include <memory>
#include <tessel/detail/core/bits.hpp>
#include <utility>

namespace tessel::detail::check {

/// A map from keys to times, as an immutable Patricia tree (Okasaki and Gill 1998). A lock that a million threads take
/// in turn has a million entries, so a merge must skip the subtrees that both sides share.
class Clock {
 public:
  /// What one launch may spend on its clocks. Where many threads pass on what they know through many flags, as in a
  /// hash table, clocks share little, and each merge walks them all. Once that has cost too much, a clock keeps only
  /// its latest time, for every key. That orders more than is true, so it may hide a race, but raises no false alarm.
  class Budget {
   public:
    [[nodiscard]] bool is_spent() const { return steps_ < 0; }

   private:
    friend Clock;
    static constexpr i64 steps_for_each_merge = 32;
    i64 steps_ = i64{1} << 22;
  };

  [[nodiscard]] bool empty() const { return root_ == nullptr && floor_ == 0; }

  /// 0 if the key has no time.
  [[nodiscard]] u32 at(u64 key) const {
    const Node* node = root_.get();
    while (node != nullptr && node->bit != 0) {
      node = node->child[(key & node->bit) != 0 ? 1 : 0].get();
    }
    return max(floor_, node != nullptr && node->prefix == key ? node->time : 0);
  }

  void raise(u64 key, u32 time, Budget& budget) {
    if (budget.is_spent()) {
      flatten(time);
    } else if (time > at(key)) {
      join(std::make_shared<const Node>(Node{key, 0, time, digest_of(key, time), {}}), budget);
    }
  }

  void merge(const Clock& other, Budget& budget) {
    if (budget.is_spent()) {
      flatten(other.latest());
    } else if (other.root_ != root_ && other.root_ != nullptr) {
      join(other.root_, budget);
    }
  }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  /// A leaf has `bit` 0, and its key as `prefix`. A branch's keys share the bits above `bit`, and differ in that one,
  /// and its time is the latest of theirs.
  struct Node {
    u64 prefix;
    u64 bit;
    u32 time;
    /// Of all the leaves below. Equal subtrees are often built apart, and this shows them equal without a walk.
    u64 digest;
    Tree child[2];
  };

  [[nodiscard]] u32 latest() const { return max(floor_, root_ != nullptr ? root_->time : 0); }

  void flatten(u32 least) {
    floor_ = max(latest(), least);
    root_ = nullptr;
  }

  void join(const Tree& other, Budget& budget) {
    budget.steps_ += Budget::steps_for_each_merge;
    root_ = merged(root_, other, budget.steps_);
  }

  static u64 digest_of(u64 key, u32 time) {
    u64 mixed = (key + 1) * 0x9E3779B97F4A7C15U;
    mixed = ((mixed ^ mixed >> 32) + time) * 0xD6E8FEB86659FD93U;
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93U;
    return mixed ^ mixed >> 32;
  }

  static u64 above(u64 key, u64 bit) { return key & ~(bit | (bit - 1)); }

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than a key has bits
  static Tree merged(const Tree& a, const Tree& b, i64& steps) {
    --steps;
    if (a == nullptr || a->digest == b->digest) {
      return b;
    }
    if (a->bit == b->bit && a->prefix == b->prefix) {
      return a->bit == 0
                 ? (a->time > b->time ? a : b)
                 : branch(a, b, merged(a->child[0], b->child[0], steps), merged(a->child[1], b->child[1], steps));
    }
    const Tree& wide = a->bit > b->bit ? a : b;
    const Tree& narrow = a->bit > b->bit ? b : a;
    if (wide->bit > narrow->bit && above(narrow->prefix, wide->bit) == wide->prefix) {
      return (narrow->prefix & wide->bit) == 0
                 ? branch(wide, wide, merged(wide->child[0], narrow, steps), wide->child[1])
                 : branch(wide, wide, wide->child[0], merged(wide->child[1], narrow, steps));
    }
    const u64 bit = u64{1} << (63 - __builtin_clzll(a->prefix ^ b->prefix));
    const bool a_first = (a->prefix & bit) == 0;
    return std::make_shared<const Node>(Node{
        above(a->prefix, bit), bit, max(a->time, b->time), a->digest + b->digest, {a_first ? a : b, a_first ? b : a}});
  }

  /// A branch in the place of `a` and `b`: one of those if it has these children.
  static Tree branch(const Tree& a, const Tree& b, Tree low, Tree high) {
    const u64 digest = low->digest + high->digest;
    for (const Tree* const old : {&b, &a}) {
      if ((*old)->digest == digest) {
        return *old;
      }
    }
    const u32 time = max(low->time, high->time);
    return std::make_shared<const Node>(Node{a->prefix, a->bit, time, digest, {std::move(low), std::move(high)}});
  }

  Tree root_;
  u32 floor_ = 0;
};

}  // namespace tessel::detail::check
