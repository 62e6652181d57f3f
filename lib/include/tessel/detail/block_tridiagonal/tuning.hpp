// Sizes for block-tridiagonal systems. None of them changes a result. They were measured on an H100 and on Zen 3.
#pragma once

namespace tessel::detail::block_tridiagonal::tuning {

/// On a GPU, blocks up to this order are held in registers, by the least power of two of lanes that is enough.
template <class T>
inline constexpr int register_order = sizeof(T) <= 8 ? 32 : 16;
inline constexpr int least_lanes = 4;
/// A product with at most this many columns is bound by reading the block.
inline constexpr int thin_columns = 4;

/// On a CPU, systems are interleaved up to this order, at which three blocks of each still fit the L2 cache.
inline constexpr int interleaved_order = 40;

}  // namespace tessel::detail::block_tridiagonal::tuning
