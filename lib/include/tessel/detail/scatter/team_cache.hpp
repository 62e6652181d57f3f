// A GPU team's cache of sums, in its scratch.
//
// The particles of a team lie in one patch of the grid if they were binned some steps ago, but no longer in runs. The
// first element that asks for a slot keeps it until the team ends, and the others go to memory. A slot is a number of
// 96 bits in three words, because a GPU adds only 32 bits to scratch in one instruction.
#pragma once

#include <tessel/detail/scatter/deposit.hpp>
#include <tessel/detail/scatter/tuning.hpp>

namespace tessel::detail::scatter {

class TeamCache {
 public:
  static constexpr u32 slots = tuning::cache_slots;
  /// What a team may add in all.
  static constexpr i64 most_weights = i64{1} << 29;

  /// The points of a lattice that the generalised golden ratio spans, so that a patch of any shape has few collisions.
  template <int Rank>
  TESSEL_FUNCTION static u32 slot_of(const u32 (&indices)[Rank]) {
    constexpr double ratio = Rank == 2 ? 0.6180340 : Rank == 3 ? 0.7548777 : 0.8191725;
    u32 slot = indices[Rank - 1];
    double step = slots;
    TESSEL_UNROLL
    for (int d = Rank - 2; d >= 0; --d) {
      step *= ratio;
      slot += indices[d] * (static_cast<u32>(step) | 1);
    }
    return slot % slots;
  }

  template <class Team>
  TESSEL_FUNCTION void clear(const Team& team) {
    for (u32 slot = team.rank(); slot < slots; slot += Team::threads) {
      places_[slot] = no_place;
      words_[0][slot] = words_[1][slot] = words_[2][slot] = 0;
    }
  }

  /// Adds all the deposits or none, and returns whether it did.
  template <int Count>
  TESSEL_FUNCTION bool add_all(const u32 (&their_slots)[Count], const Deposits<Count>& deposits) {
    bool claimed = true;
    TESSEL_UNROLL
    for (int k = 0; k < Count; ++k) {
      claimed &= claims(their_slots[k], deposits.each[k].place);
    }
    TESSEL_UNROLL
    for (int k = 0; k < Count && claimed; ++k) {
      add(their_slots[k], deposits.each[k].weight);
    }
    return claimed;
  }

  /// Two neighbours add the two words of an element.
  template <class Team>
  TESSEL_FUNCTION void write_back(const Team& team, FixedSum* sums) const {
    const bool is_low = team.rank() % 2 == 0;
    const bool carries = is_time_to_carry();
    for (u32 slot = team.rank() / 2; slot < slots; slot += Team::threads / 2) {
      if (places_[slot] != no_place) {
        FixedSum* const sum = sums + places_[slot];
        const FixedSum parts = FixedSum::of(
            {u64{words_[1][slot]} << 32 | words_[0][slot], static_cast<u64>(i64{static_cast<int>(words_[2][slot])})});
        add_unread_relaxed(is_low ? &sum->low : &sum->high, is_low ? parts.low : parts.high);
        if (carries && is_low) {
          carry(sum);
        }
      }
    }
  }

 private:
  /// Whether the slot is this element's.
  TESSEL_FUNCTION bool claims(u32 slot, u32 place) {
    const u32 holder = load_relaxed_in_team(places_ + slot);
    if (holder != no_place) {
      return holder == place;
    }
    const u32 winner = compare_exchange_relaxed(places_ + slot, no_place, place);
    return winner == no_place || winner == place;
  }

  /// Whoever makes a word wrap adds the carry to the next.
  TESSEL_FUNCTION void add(u32 slot, const FixedWeight& weight) {
    constexpr double anchor = 0x1.8p52;
    const auto low = static_cast<i64>(bit_cast<u64>(rounded_sum(weight.low, anchor)) - bit_cast<u64>(anchor));
    const auto lower = static_cast<u32>(low);
    const u64 upper = static_cast<u64>(i64{weight.high} * (1 << (FixedSum::low_bits - 32)) + (low >> 32)) +
                      ((u64{add_relaxed(words_[0] + slot, lower)} + lower) >> 32);
    const auto top = static_cast<u32>((upper + add_relaxed(words_[1] + slot, static_cast<u32>(upper))) >> 32);
    if (top != 0) {
      add_relaxed(words_[2] + slot, top);
    }
  }

  u32 places_[slots];
  u32 words_[3][slots];
};

}  // namespace tessel::detail::scatter
