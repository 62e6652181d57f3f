// A three-way quicksort on tessel::run_tasks. A task splits one piece around a pivot and spawns the two sides, so there
// are no rounds, and no task list that one sort could leave to the next. For real work, tessel::sort is far faster.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/queue.hpp>
#include <tessel/random.hpp>

namespace tessel::examples {

struct Piece {
  int begin;
  int end;
};

template <class Keys>
struct SplitPiece {
  static constexpr int most_to_rank = 32;

  Keys keys;
  Keys spare;

  template <class Member, class Spawn>
  KOKKOS_INLINE_FUNCTION void operator()(const Member& member, const Piece& piece, const Spawn& spawn) const {
    const auto all = Kokkos::TeamThreadRange(member, piece.begin, piece.end);
    if (piece.end - piece.begin <= most_to_rank) {
      Kokkos::parallel_for(all, [&](int i) { spare(place_of(i, piece)) = keys(i); });
      member.team_barrier();  // every key is placed before any is overwritten
      Kokkos::parallel_for(all, [&](int i) { keys(i) = spare(i); });
      return;
    }

    // Smaller keys fill `spare` from the front and larger ones from the back. The gap that remains is for the pivot's.
    Piece& gap = *static_cast<Piece*>(member.team_scratch(0).get_shmem(sizeof(Piece)));
    const int pivot = keys(Random(piece.begin, piece.end).between(piece.begin, piece.end - 1));
    Kokkos::single(Kokkos::PerTeam(member), [&] { gap = piece; });
    member.team_barrier();  // the gap is set before it shrinks
    Kokkos::parallel_for(all, [&](int i) {
      if (keys(i) < pivot) {
        spare(Kokkos::atomic_fetch_add(&gap.begin, 1)) = keys(i);
      } else if (keys(i) > pivot) {
        spare(Kokkos::atomic_fetch_add(&gap.end, -1) - 1) = keys(i);
      }
    });
    member.team_barrier();  // the split is complete before it is copied back
    Kokkos::parallel_for(all, [&](int i) { keys(i) = i >= gap.begin && i < gap.end ? pivot : spare(i); });

    // No barrier is needed here: the sides start only when the whole team has left.
    Kokkos::single(Kokkos::PerTeam(member), [&] {
      if (gap.begin - piece.begin > 1) {
        spawn(Piece{piece.begin, gap.begin});
      }
      if (piece.end - gap.end > 1) {
        spawn(Piece{gap.end, piece.end});
      }
    });
  }

  KOKKOS_INLINE_FUNCTION int place_of(int i, const Piece& piece) const {
    int place = piece.begin;
    for (int j = piece.begin; j < piece.end; ++j) {
      place += keys(j) < keys(i) || (keys(j) == keys(i) && j < i) ? 1 : 0;
    }
    return place;
  }
};

/// Sorts one View of ints, as often as it is refilled.
template <class MemorySpace>
class Quicksort {
 public:
  using Keys = Kokkos::View<int*, MemorySpace>;

  explicit Quicksort(const Keys& keys) : body_{keys, Keys("spare", keys.size())}, whole_("whole", 1) {
    const Piece whole{0, static_cast<int>(keys.size())};
    Kokkos::deep_copy(whole_, Kokkos::View<const Piece*, Kokkos::HostSpace>(&whole, 1));
  }

  template <class On>
  void run(On&& on, QueueOptions options = {}) const {
    options.scratch_bytes = sizeof(Piece);
    run_tasks(on, "quicksort", whole_, body_, options);
  }

 private:
  SplitPiece<Keys> body_;
  Kokkos::View<Piece*, MemorySpace> whole_;
};

}  // namespace tessel::examples
