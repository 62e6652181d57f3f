// Reads a whole sequence once with 16-byte loads, in a grid-stride loop and in no particular order.
#pragma once

#include <cstdint>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/strided.hpp>

namespace tessel::detail {

/// What one load instruction moves.
template <class T>
struct alignas(16) Packet {
  static constexpr int size = 16 / sizeof(T);
  T item[size];
};

/// Loads 32-bit words, so that narrower items stay packed in registers until they are used.
template <class T>
TESSEL_FUNCTION Packet<u32> load_packet(const Packet<T>* from) {
#if TESSEL_DEVICE_PASS
  return *reinterpret_cast<const Packet<u32>*>(from);
#else
  return bit_cast<Packet<u32>>(*from);
#endif
}

template <class T, class Visit>
TESSEL_FUNCTION void visit_packet(const Packet<u32>& words, const Visit& visit) {
  TESSEL_UNROLL
  for (int i = 0; i < Packet<T>::size; ++i) {
    if constexpr (sizeof(T) == 8) {
      visit(bit_cast<T>(u64{words.item[2 * i + 1]} << 32 | words.item[2 * i]));
    } else if constexpr (sizeof(T) == 1) {
      visit(static_cast<T>(byte_of(words.item[i / 4], i % 4)));
    } else {
      constexpr int per_word = 4 / sizeof(T);
      visit(bit_cast<T>(static_cast<BitsOf<T>>(words.item[i / per_word] >> (i % per_word * 16))));
    }
  }
}

/// The threads of a launch together give each of the n elements once to one(element), or in an array of packets to
/// several(packets). A thread keeps `InFlight` loads under way. If `singly`, there are no packets.
template <int InFlight, class Team, class T, class One, class Several>
TESSEL_FUNCTION void for_each_packet(const Team& team, Strided<const T> in, i64 n, const One& one,
                                     const Several& several, bool singly = false) {
  const i64 rank = team.launch_rank();
  const i64 size = team.launch_size();
  // Elements before the first aligned packet and after the last are read singly, and so is a strided sequence.
  const auto to_alignment = static_cast<i64>((0 - reinterpret_cast<std::uintptr_t>(in.data)) % 16 / sizeof(T));
  const i64 head = in.stride == 1 && !singly ? min(n, to_alignment) : n;
  const i64 packets = (n - head) / Packet<T>::size;
  const i64 packed = packets * Packet<T>::size;
  TESSEL_UNROLL_BY(1)
  for (i64 i = rank; i < n - packed; i += size) {
    one(in[i < head ? i : i + packed]);
  }

  const auto* const first = reinterpret_cast<const Packet<T>*>(in.data + head);
  constexpr i64 batch = i64{InFlight} * Team::threads;
  const i64 batched = packets < batch * team.count() ? 0 : packets / batch * batch;  // or some teams would idle
  TESSEL_UNROLL_BY(1)
  for (i64 i = team.index() * batch + team.rank(); i < batched; i += team.count() * batch) {
    Packet<u32> loaded[InFlight];
    TESSEL_UNROLL
    for (int j = 0; j < InFlight; ++j) {
      loaded[j] = load_packet(first + i + j * Team::threads);
    }
    several(loaded);
  }
  TESSEL_UNROLL_BY(1)
  for (i64 i = batched + rank; i < packets; i += size) {
    const Packet<u32> loaded[1] = {load_packet(first + i)};
    several(loaded);
  }
}

/// The same with visit(element) for each.
template <int InFlight, class Team, class T, class Visit>
TESSEL_FUNCTION void for_each_vectorised(const Team& team, Strided<const T> in, i64 n, const Visit& visit,
                                         bool singly = false) {
  for_each_packet<InFlight>(
      team, in, n, visit,
      [&](const auto& packets) {
        TESSEL_UNROLL
        for (const Packet<u32>& packet : packets) {
          visit_packet<T>(packet, visit);
        }
      },
      singly);
}

/// The same with visit(elements) for arrays of up to `Most`.
template <int Most, class Team, class T, class Visit>
TESSEL_FUNCTION void for_each_batch_vectorised(const Team& team, Strided<const T> in, i64 n, const Visit& visit) {
  const auto one = [&](T element) {
    const T elements[1] = {element};
    visit(elements);
  };
  for_each_packet<Most / Packet<T>::size>(team, in, n, one, [&](const auto& packets) {
    T elements[std::extent_v<std::remove_reference_t<decltype(packets)>> * Packet<T>::size];
    int filled = 0;
    TESSEL_UNROLL
    for (const Packet<u32>& packet : packets) {
      visit_packet<T>(packet, [&](T element) { elements[filled++] = element; });
    }
    visit(elements);
  });
}

/// The fewest teams with which no team of that loop visits 2^32 elements, so that 32-bit counters are enough.
constexpr i64 teams_for_32_bit_counts(i64 n) { return ceil_div(n, i64{1} << 31); }

}  // namespace tessel::detail
