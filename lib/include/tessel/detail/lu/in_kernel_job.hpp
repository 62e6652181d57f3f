// A dense call within a user's kernel, reduced to its element type, and how any group does it with unblocked.hpp.
#pragma once

#include <tessel/detail/core/watched.hpp>
#include <tessel/detail/lu/unblocked.hpp>

namespace tessel::detail::lu {

/// The same entries, as another type of the same layout.
template <class To, class T>
Matrix<To> matrix_as(const Matrix<T>& a) {
  return {reinterpret_cast<To*>(a.data), a.rows, a.cols, a.row_stride, a.col_stride};
}

/// Factors one matrix, and solves for b if that has columns.
template <class T>
struct FactorOne {
  Matrix<T> a;
  Strided<int> pivots;  // null if they are not wanted
  Matrix<T> b;
  bool pivoting;

  template <class To>
  FactorOne<To> as() const {
    return {matrix_as<To>(a), pivots, matrix_as<To>(b), pivoting};
  }
};

template <class T>
struct SubstituteOne {
  Matrix<const T> a;  // see SubstituteJob::transposed
  Strided<const int> pivots;
  Matrix<T> b;
  Transposition how;

  template <class To>
  SubstituteOne<To> as() const {
    return {matrix_as<const To>(a), pivots, matrix_as<To>(b), how};
  }
};

template <class Group, class T>
TESSEL_FUNCTION void conjugate_if(const Group& team, bool wanted, const Matrix<T>& b) {
  if (wanted && !is_real<T>) {
    team.each(b.rows, b.cols, b.column_major(), [&](int i, int j) { b(i, j) = conjugate(b(i, j)); });
    team.barrier();  // other threads take these entries next
  }
}

/// Each way to run a job returns its status.
template <class Group, class T>
TESSEL_FUNCTION int run_unblocked(const Group& team, const FactorOne<T>& job) {
  const int status = eliminate_dense(team, job.a, job.pivots, job.pivoting, job.b);
  if (job.b.cols == 0) {
    return status;
  }
  solve_triangles(team, job.a.read_only(), job.b, false);
  const bool finite = all_finite_in(job.b);
  team.barrier();  // all have looked at the solution before the caller changes it
  return status == 0 && !finite ? job.a.rows + 1 : status;
}

template <class Group, class T>
TESSEL_FUNCTION int run_unblocked(const Group& team, const SubstituteOne<T>& job) {
  conjugate_if(team, job.how.conjugated, job.b);
  substitute(team, job.a, job.pivots, job.b, job.how.transposed);
  conjugate_if(team, job.how.conjugated, job.b);
  return 0;
}

// Compiled in lib/src for float, double and their std::complex. The calling thread does all, and allocates nothing.
template <class T>
int cpu_run(const FactorOne<T>& job);
template <class T>
int cpu_run(const SubstituteOne<T>& job);

/// Up to this order, code that the user's flags give FMA instructions is as quick as the compiled code.
#if defined(__x86_64__) && !defined(__FMA__)
constexpr int inlined_order = 0;
#else
constexpr int inlined_order = 3;
#endif

inline bool suits_compiled_code(int order) { return order > inlined_order && !accesses_are_watched(); }

}  // namespace tessel::detail::lu
