// Sizes for block-tridiagonal systems on a GPU. None of them changes a result.
#pragma once

namespace tessel::detail::block_tridiagonal::tuning {

/// Blocks up to this order are held in registers, by the least power of two of lanes that is enough.
template <class T>
inline constexpr int register_order = sizeof(T) <= 8 ? 32 : 16;
inline constexpr int least_lanes = 4;
/// A product with at most this many columns is bound by reading the block.
inline constexpr int thin_columns = 4;

}  // namespace tessel::detail::block_tridiagonal::tuning
