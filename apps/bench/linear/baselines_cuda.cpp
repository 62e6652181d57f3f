#include "bench/linear/baselines.hpp"

#if TESSEL_BENCH_CUSOLVER
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <vector>

#include "bench/cuda_calls.hpp"

namespace tessel::bench {
namespace {

template <class Status, class Library>
std::shared_ptr<Library> handle_of(Status (*create)(Library**), Status (*destroy)(Library*)) {
  Library* created = nullptr;
  require(create(&created));
  return {created, destroy};
}

cudaDataType data_type(Scalar scalar) {
  constexpr cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
  return types[static_cast<int>(scalar)];
}

/// Where each of `count` arrays of `size` elements starts.
template <class T>
std::shared_ptr<T*> starts_on_device(T* first, std::size_t size, int count) {
  std::vector<T*> starts(count);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    starts[i] = first + i * size;
  }
  const auto on_device = device_array<T*>(count);
  require(cudaMemcpy(on_device.get(), starts.data(), count * sizeof(T*), cudaMemcpyHostToDevice));
  return on_device;
}

// Returns make(typed, function, ...) with the library's functions for a Scalar. typed(address) casts to that type.
#define TESSEL_FOR_SCALAR(scalar, make, functions)                   \
  ((scalar) == Scalar::s   ? make(typed_as<float>, functions(S))     \
   : (scalar) == Scalar::d ? make(typed_as<double>, functions(D))    \
   : (scalar) == Scalar::c ? make(typed_as<cuComplex>, functions(C)) \
                           : make(typed_as<cuDoubleComplex>, functions(Z)))
#define TESSEL_GETRF(letter) cublas##letter##getrfBatched
#define TESSEL_GETRS(letter) cublas##letter##getrsBatched
#define TESSEL_SPARSE(letter, name) cusparse##letter##name##_bufferSizeExt, cusparse##letter##name
#define TESSEL_INTERLEAVED(letter) TESSEL_SPARSE(letter, gtsvInterleavedBatch)
#define TESSEL_STRIDED(letter) TESSEL_SPARSE(letter, gtsv2StridedBatch)
#define TESSEL_GTSV2(letter) TESSEL_SPARSE(letter, gtsv2)
#define TESSEL_GPSV(letter) TESSEL_SPARSE(letter, gpsvInterleavedBatch)

template <class T>
T* typed_as(void* address) {
  return static_cast<T*>(address);
}

/// cuSPARSE's solvers take a handle, then the arguments that their workspace's size depends on, then the workspace.
template <class Size, class Solve, class... Arguments>
ReadyCall sparse_call(Size size, Solve solve, Arguments... arguments) {
  const auto handle = handle_of(cusparseCreate, cusparseDestroy);
  std::size_t bytes = 0;
  require(size(handle.get(), arguments..., &bytes));
  return [=, workspace = device_array<char>(bytes)] { require(solve(handle.get(), arguments..., workspace.get())); };
}

}  // namespace

ReadyCall cusolver_getrf(const RawSystems& s, std::int64_t* pivots) {
  const auto handle = handle_of(cusolverDnCreate, cusolverDnDestroy);
  const auto options = handle_of(cusolverDnCreateParams, cusolverDnDestroyParams);
  const cudaDataType type = data_type(s.scalar);
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  require(cusolverDnXgetrf_bufferSize(handle.get(), options.get(), s.n, s.n, type, s.a, s.n, type, &device_bytes,
                                      &host_bytes));
  return [=, device = device_array<char>(device_bytes), host = std::vector<char>(host_bytes)]() mutable {
    require(cusolverDnXgetrf(handle.get(), options.get(), s.n, s.n, type, s.a, s.n, pivots, type, device.get(),
                             device_bytes, host.data(), host_bytes, s.status));
  };
}

ReadyCall cusolver_getrs(const RawSystems& s, const std::int64_t* pivots) {
  return [=, handle = handle_of(cusolverDnCreate, cusolverDnDestroy),
          options = handle_of(cusolverDnCreateParams, cusolverDnDestroyParams), type = data_type(s.scalar)] {
    require(cusolverDnXgetrs(handle.get(), options.get(), s.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, s.n, s.sides, type,
                             s.a, s.n, pivots, type, s.b, s.n, s.status));
  };
}

ReadyCall cublas_getrf_batched(const RawSystems& s) {
  const auto make = [&](auto typed, auto getrf) -> ReadyCall {
    return [=, handle = handle_of(cublasCreate, cublasDestroy),
            a = starts_on_device(typed(s.a), std::size_t{1} * s.n * s.n, s.count)] {
      require(getrf(handle.get(), s.n, a.get(), s.n, s.pivots, s.status, s.count));
    };
  };
  return TESSEL_FOR_SCALAR(s.scalar, make, TESSEL_GETRF);
}

ReadyCall cublas_getrs_batched(const RawSystems& s) {
  const auto make = [&](auto typed, auto getrs) -> ReadyCall {
    return [=, handle = handle_of(cublasCreate, cublasDestroy),
            a = starts_on_device(typed(s.a), std::size_t{1} * s.n * s.n, s.count),
            b = starts_on_device(typed(s.b), std::size_t{1} * s.n * s.sides, s.count)] {
      int bad_argument = 0;
      require(getrs(handle.get(), s.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, s.n, s.sides, a.get(), s.n, s.pivots,
                    b.get(), s.n, &bad_argument, s.count));
    };
  };
  return TESSEL_FOR_SCALAR(s.scalar, make, TESSEL_GETRS);
}

ReadyCall cusparse_interleaved(const RawDiagonals& s, bool pivoting) {
  const auto make = [&](auto typed, auto size, auto solve) {
    return sparse_call(size, solve, pivoting ? 1 : 0, s.n, typed(s.diagonals[0]), typed(s.diagonals[1]),
                       typed(s.diagonals[2]), typed(s.b), s.count);
  };
  return TESSEL_FOR_SCALAR(s.scalar, make, TESSEL_INTERLEAVED);
}

ReadyCall cusparse_strided(const RawDiagonals& s) {
  const auto make = [&](auto typed, auto size, auto solve) {
    return sparse_call(size, solve, s.n, typed(s.diagonals[0]), typed(s.diagonals[1]), typed(s.diagonals[2]),
                       typed(s.b), s.count, s.n);
  };
  return TESSEL_FOR_SCALAR(s.scalar, make, TESSEL_STRIDED);
}

ReadyCall cusparse_gtsv2(const RawDiagonals& s) {
  const auto make = [&](auto typed, auto size, auto solve) {
    return sparse_call(size, solve, s.n, 1, typed(s.diagonals[0]), typed(s.diagonals[1]), typed(s.diagonals[2]),
                       typed(s.b), s.n);
  };
  return TESSEL_FOR_SCALAR(s.scalar, make, TESSEL_GTSV2);
}

ReadyCall cusparse_gpsv(const RawDiagonals& s) {
  const auto make = [&](auto typed, auto size, auto solve) {
    return sparse_call(size, solve, 0, s.n, typed(s.diagonals[0]), typed(s.diagonals[1]), typed(s.diagonals[2]),
                       typed(s.diagonals[3]), typed(s.diagonals[4]), typed(s.b), s.count);
  };
  return TESSEL_FOR_SCALAR(s.scalar, make, TESSEL_GPSV);
}

}  // namespace tessel::bench
#endif
