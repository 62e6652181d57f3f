// The banded kernels of one instruction set; see lu/cpu/simd/table.hpp.

// clang-format off
#include "lu/cpu/simd/pack.hpp"
#include "lu/cpu/simd/columns.hpp"
#include "lu/cpu/simd/divisor.hpp"
#include "lu/cpu/simd/copy.hpp"
#include "lu/cpu/simd/eliminate.hpp"
#include "banded/simd/strip_lu.hpp"
#include "banded/simd/sweeps.hpp"
#include "banded/simd/lower_transposed.hpp"
// clang-format on

template <class T>
constexpr banded::Kernels<T> table{StripRow<T>::cols,
                                   factor_strip<T>,
                                   solve_band_lower<T>,
                                   solve_band_upper<T>,
                                   solve_band_upper_transposed<T>,
                                   solve_band_lower_transposed<T>};
