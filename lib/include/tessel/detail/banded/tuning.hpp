// Sizes for the banded LU on a GPU, measured on an H100. None of them changes a result.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::banded::tuning {

/// Up to this width on each side, the window fits one thread's registers.
inline constexpr int narrow_width = 2;
/// Steps of a narrow band that a team stages at a time, over all its systems.
template <class T>
inline constexpr int staged_slots = 2048 / sizeof(T);
inline constexpr int least_staged_systems = 8;
/// If a system's entries are adjacent, fewer systems make for longer runs of them.
template <class T>
inline constexpr int most_staged_systems_apart = std::is_same_v<T, double> ? 8 : 16;
/// So many systems that lie side by side keep memory busy with a thread each, which reads so many steps ahead.
inline constexpr int least_unstaged_per_sm = 448;
inline constexpr int factor_steps_ahead = 2;
inline constexpr int sweep_steps_ahead = 4;

/// Groups of lanes have a power of two from `least_group` to `widest_group`. Two windows of the widest fill the
/// scratch.
inline constexpr int least_group = 4;
template <class T>
inline constexpr int widest_group = sizeof(T) <= 8 ? 32 : 16;
/// A group's substitution loads this many steps while it works on as many, which take about a trip to memory.
template <class T>
inline constexpr int steps_ahead = sizeof(T) <= 8 ? 4 : 2;

/// The sweep with the transpose of L takes groups of this many lanes if the band is up to three times as wide, and
/// there are more sides than teams would take at once.
inline constexpr int short_block = 8;
inline constexpr i64 many_sides = 300;

/// Columns of a wide band that are eliminated together: a row of them takes up to 64 registers.
template <class T>
inline constexpr int panel = sizeof(T) <= 8 ? 32 : 16;
/// A panel has a thread for each row. Short ones take small teams, so that several of a batch share an SM.
inline constexpr int short_panel_rows = 192;
inline constexpr int panel_rows = 512;
/// A panel that is up to `Height` times as tall is narrower, if its rows would take more registers. It has fewer
/// threads, with more registers each, so that a band whose width is a power of two still fits.
inline constexpr int most_height = 4;
template <class T, int Height>
inline constexpr int panel_width = min<int>(panel<T>, 256 / (Height * sizeof(T)));
inline constexpr int tall_panel_threads = 384;
template <int Height>
inline constexpr int rows_of_a_thread = Height * 3 / 2;
/// A team updates this many columns, times the height. With more, one band would leave most SMs idle; with fewer, a
/// batch would spend its time on loading multipliers.
inline constexpr int strip = 4;

}  // namespace tessel::detail::banded::tuning
