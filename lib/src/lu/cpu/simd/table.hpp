// The kernels of one instruction set. each_instruction_set.hpp includes this in the namespace of each, so the files of
// this folder have no guards and include nothing else.

// clang-format off
#include "lu/cpu/simd/pack.hpp"
#include "lu/cpu/simd/columns.hpp"
#include "lu/cpu/simd/divisor.hpp"
#include "lu/cpu/simd/copy.hpp"
#include "lu/cpu/simd/gemm.hpp"
#include "lu/cpu/simd/eliminate.hpp"
#include "lu/cpu/simd/trsv.hpp"
#include "lu/cpu/simd/interleaved.hpp"
#include "lu/cpu/simd/alternating.hpp"
// clang-format on

template <class T>
constexpr Kernels<T> table{lanes<T>,
                           band_rows<T>,
                           copy<T>,
                           pack<T>,
                           subtract_product<T, false>,
                           subtract_product<T, !is_real<T>>,
                           solve_band<T>,
                           eliminate<T>,
                           solve_columns<T>,
                           update_columns<T>,
                           factor_interleaved<T>,
                           solve_interleaved<T>,
                           solve_alternating<T>,
                           update_alternating<T>};
