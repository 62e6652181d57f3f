// One thread takes block-tridiagonal systems through the dense kernels.
#pragma once

#include <tessel/detail/block_tridiagonal/block_thomas.hpp>
#include <utility>

#include "block_tridiagonal/prefetch.hpp"
#include "block_tridiagonal/thin_product.hpp"
#include "lu/block_product.hpp"
#include "lu/cpu/staging.hpp"
#include "lu/cpu/substitution.hpp"

namespace tessel::detail::block_tridiagonal {

/// The dense calls of block_thomas.hpp for one system. It is laid over scratch, of which a solve takes what follows.
template <class T>
class DenseByThread {
 public:
  static constexpr int order = lu::tuning::cpu::small_order;

  static std::size_t scratch_bytes(const Job<T>& job) {
    const Matrix<const T> a = job.diagonal.first.read_only();
    return sizeof(DenseByThread) +
           max(max(lu::Substitution<T>::scratch_bytes(a, job.m()), lu::Substitution<T>::scratch_bytes(a, job.sides())),
               sizeof(T) * lu::Panel<T>::elements(job.m(), job.m()));
  }

  explicit DenseByThread(int n) : n_(n) {}

  template <class Element>
  void expect(const Blocks<Element>& blocks, int i) {
    later_ = i >= 0 && i < n_ ? lines_of(blocks[i].read_only()[0]) : lu::Lines{};
  }

  void subtract_product(const Matrix<T>& c, const Matrix<const T>& l, const Matrix<const T>& u) {
    if (c.cols != 1) {
      product_.subtract(c, l, u);
    } else if (c.row_stride == 1) {
      subtract_thin_product(c.data, l, u.data, std::exchange(later_, {}));
    } else {
      T* const held = band_.entries;
      for (int i = 0; i < c.rows; ++i) {
        held[i] = c(i, 0);
        held[c.rows + i] = u(i, 0);
      }
      subtract_thin_product(held, l, held + c.rows, std::exchange(later_, {}));
      for (int i = 0; i < c.rows; ++i) {
        c(i, 0) = held[i];
      }
    }
  }

  void factor_and_solve(const lu::FactorJob<T>& job, const Matrices<T>& b) {
    const lu::Panel<T> panel(job.a.read_only(), reinterpret_cast<T*>(this + 1));
    panel.factor(job.pivots.column(0), job.pivoting, band_);
    lu::copy_block<T>(panel.factors(), job.a);
    substitute(lu::substitution_after(job, b));
  }

  void substitute(const lu::SubstituteJob<T>& job) {
    if (job.b.cols > 0) {
      lu::Substitution<T>(job, 0).solve(job.b, this + 1, std::exchange(later_, {}));
    }
  }

 private:
  int n_;
  lu::Lines later_;
  union {  // nothing is cleared
    lu::BlockProduct<T> product_;
    lu::BandScratch<T> band_;
  };
};

/// The steps of block_thomas.hpp for systems that are one entry apart, whose blocks are copied apart together.
template <class T>
class StagedThomas {
 public:
  /// For each system.
  static std::size_t scratch_bytes(const Job<T>& job) { return (job.factors() ? 3 : 1) * stride(job) * sizeof(T); }

  StagedThomas(const Job<T>& job, DenseByThread<T>& dense, void* scratch)
      : job_(job), dense_(dense), lower_(room(scratch, 0)), diagonal_(room(scratch, 1)), upper_(room(scratch, 2)) {}

  void run() const {
    for (int i = 0; i < job_.n; ++i) {
      if (i > 0) {
        copy(job_.lower[i], lower_);
        subtract_product(job_.b[i], lower_, job_.b[i - 1]);
      }
      copy(job_.diagonal[i].read_only(), diagonal_);
      job_.factors() ? factor(i) : substitute(i, job_.b[i]);
    }
    for (int i = job_.n - 2; i >= 0 && job_.sides() > 0; --i) {
      copy(job_.upper[i].read_only(), upper_);
      subtract_product(job_.b[i], upper_, job_.b[i + 1]);
    }
  }

 private:
  static i64 stride(const Job<T>& job) { return lu::spread_stride<T>(job.m() * job.m()); }

  Matrices<T> room(void* scratch, int place) const {
    T* const first = static_cast<T*>(scratch) + (job_.factors() ? place : 0) * job_.count * stride(job_);
    return lu::compact_at(first, job_.diagonal.first.read_only(), stride(job_));
  }

  void copy(const Matrices<const T>& from, const Matrices<T>& to) const {
    lu::copy_matrices(from, to, static_cast<int>(job_.count));
  }

  void subtract_product(const Matrices<T>& c, const Matrices<T>& l, const Matrices<T>& u) const {
    for (i64 system = 0; system < job_.count; ++system) {
      dense_.subtract_product(c[system], l[system].read_only(), u[system].read_only());
    }
  }

  void substitute(int i, const Matrices<T>& b) const {
    for (i64 system = 0; system < job_.count; ++system) {
      dense_.substitute(
          {1, diagonal_.from(system).read_only(), job_.pivots[i].from(system).read_only(), b.from(system)});
    }
  }

  void factor(int i) const {
    if (i > 0) {
      subtract_product(diagonal_, lower_, upper_);
    }
    for (i64 system = 0; system < job_.count; ++system) {
      dense_.factor_and_solve({1, diagonal_.from(system), job_.pivots[i].from(system), {}, job_.pivoting},
                              job_.b[i].from(system));
    }
    copy(diagonal_.read_only(), job_.diagonal[i]);
    if (i + 1 < job_.n) {
      copy(job_.upper[i].read_only(), upper_);
      substitute(i, upper_);
      copy(upper_.read_only(), job_.upper[i]);
    }
  }

  const Job<T>& job_;
  DenseByThread<T>& dense_;
  Matrices<T> lower_;
  Matrices<T> diagonal_;
  Matrices<T> upper_;
};

}  // namespace tessel::detail::block_tridiagonal
