// A baseline: the block Thomas algorithm as a loop of cuBLAS's batched calls, a few for each block row.
#pragma once

#include "bench/linear/baselines.hpp"

#if TESSEL_BENCH_CUSOLVER
#include <cublas_v2.h>

#include <tuple>
#include <vector>

#include "bench/cuda_calls.hpp"

namespace tessel::bench {

template <Scalar Type>
auto cublas_batched_calls() {
  if constexpr (Type == Scalar::s) {
    return std::tuple(1.0F, cublasSgemmStridedBatched, cublasSgetrfBatched, cublasSgetrsBatched);
  } else if constexpr (Type == Scalar::d) {
    return std::tuple(1.0, cublasDgemmStridedBatched, cublasDgetrfBatched, cublasDgetrsBatched);
  } else if constexpr (Type == Scalar::c) {
    return std::tuple(cuComplex{}, cublasCgemmStridedBatched, cublasCgetrfBatched, cublasCgetrsBatched);
  } else {
    return std::tuple(cuDoubleComplex{}, cublasZgemmStridedBatched, cublasZgetrfBatched, cublasZgetrsBatched);
  }
}

/// For systems one after another, with column-major blocks and one right-hand side.
template <Scalar Type>
class CublasBlockThomas {
  using Calls = decltype(cublas_batched_calls<Type>());
  using T = std::tuple_element_t<0, Calls>;

 public:
  CublasBlockThomas(int count, int n, int m, void* lower, void* diagonal, void* upper, void* b)
      : count_(count),
        n_(n),
        m_(m),
        lower_(blocks_at(lower, m)),
        diagonal_(blocks_at(diagonal, m)),
        upper_(blocks_at(upper, m)),
        b_(blocks_at(b, 1)) {
    cublasHandle_t created = nullptr;
    require(cublasCreate(&created));
    handle_.reset(created, cublasDestroy);
  }

  void factor() const {
    for (int i = 0; i < n_; ++i) {
      if (i > 0) {
        subtract_product(diagonal_, i, lower_, upper_, i - 1);
      }
      require(std::get<2>(calls_)(handle_.get(), m_, starts(diagonal_, i), m_, pivots(i), status_.get(), count_));
      if (i + 1 < n_) {
        solve_block(upper_, i);
      }
    }
  }

  void solve() const {
    for (int i = 0; i < n_; ++i) {
      if (i > 0) {
        subtract_product(b_, i, lower_, b_, i - 1);
      }
      solve_block(b_, i);
    }
    for (int i = n_ - 2; i >= 0; --i) {
      subtract_product(b_, i, upper_, b_, i + 1);
    }
  }

 private:
  struct Blocks {
    T* data;
    int cols;
    std::int64_t size;
    std::shared_ptr<T*> starts;  // of each system's first block, then of each one's second, and so on
  };

  Blocks blocks_at(void* data, int cols) const {
    const Blocks all{static_cast<T*>(data), cols, m_ * cols, device_array<T*>(std::size_t{1} * count_ * n_)};
    std::vector<T*> addresses;
    addresses.reserve(std::size_t{1} * count_ * n_);
    for (int i = 0; i < n_; ++i) {
      for (std::int64_t system = 0; system < count_; ++system) {
        addresses.push_back(all.data + (system * n_ + i) * all.size);
      }
    }
    require(cudaMemcpy(all.starts.get(), addresses.data(), addresses.size() * sizeof(T*), cudaMemcpyHostToDevice));
    return all;
  }

  T** starts(const Blocks& blocks, std::int64_t i) const { return blocks.starts.get() + i * count_; }
  int* pivots(std::int64_t i) const { return pivots_.get() + i * count_ * m_; }

  static T from_real(int value) {
    T number{};
    if constexpr (std::is_floating_point_v<T>) {
      number = value;
    } else {
      number.x = value;
    }
    return number;
  }

  /// c(i) -= l(i) u(other)
  void subtract_product(const Blocks& c, int i, const Blocks& l, const Blocks& u, int other) const {
    const T one = from_real(1);
    const T minus_one = from_real(-1);
    require(std::get<1>(calls_)(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, m_, c.cols, m_, &minus_one,
                                l.data + i * l.size, m_, n_ * l.size, u.data + other * u.size, m_, n_ * u.size, &one,
                                c.data + i * c.size, m_, n_ * c.size, count_));
  }

  void solve_block(const Blocks& x, int i) const {
    int bad_argument = 0;
    require(std::get<3>(calls_)(handle_.get(), CUBLAS_OP_N, m_, x.cols, starts(diagonal_, i), m_, pivots(i),
                                starts(x, i), m_, &bad_argument, count_));
  }

  int count_;
  int n_;
  int m_;
  Blocks lower_;
  Blocks diagonal_;
  Blocks upper_;
  Blocks b_;
  std::shared_ptr<int> pivots_ = device_array<int>(std::size_t{1} * count_ * n_ * m_);
  std::shared_ptr<int> status_ = device_array<int>(count_);
  std::shared_ptr<cublasContext> handle_;
  Calls calls_ = cublas_batched_calls<Type>();
};

}  // namespace tessel::bench
#endif
