// Options of the dense and banded calls.
#pragma once

#include <tessel/detail/lu/job.hpp>

namespace tessel {

enum class Pivoting { partial, none };

struct LuOptions {
  Pivoting pivoting = Pivoting::partial;
};

/// Which matrix a solve with the factors of A is for: A, its transpose, or its conjugate transpose.
enum class Transpose { none, transpose, conjugate };

struct LuSolveOptions {
  Transpose transpose = Transpose::none;
};

/// What a `team::` or `thread::` form returns, with nothing written, if its arguments do not fit together: -1.
inline constexpr int bad_arguments = detail::lu::bad_arguments;

}  // namespace tessel
