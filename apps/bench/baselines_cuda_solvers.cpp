#include "bench/baselines.hpp"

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

}  // namespace

ReadyCall cusolver_getrf(double* a, int n, int* pivots, int* status) {
  const auto handle = handle_of(cusolverDnCreate, cusolverDnDestroy);
  int size = 0;
  require(cusolverDnDgetrf_bufferSize(handle.get(), n, n, a, n, &size));
  return [=, workspace = device_array<double>(size)] {
    require(cusolverDnDgetrf(handle.get(), n, n, a, n, workspace.get(), pivots, status));
  };
}

ReadyCall cublas_getrf_batched(double* a, int n, int count, int* pivots, int* status) {
  std::vector<double*> starts(count);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    starts[i] = a + i * n * n;
  }
  const auto on_device = device_array<double*>(count);
  require(cudaMemcpy(on_device.get(), starts.data(), count * sizeof(double*), cudaMemcpyHostToDevice));
  return [=, handle = handle_of(cublasCreate, cublasDestroy)] {
    require(cublasDgetrfBatched(handle.get(), n, on_device.get(), n, pivots, status, count));
  };
}

ReadyCall cusparse_interleaved(const RawTridiagonals& s, bool pivoting) {
  const auto handle = handle_of(cusparseCreate, cusparseDestroy);
  const int algorithm = pivoting ? 1 : 0;
  std::size_t bytes = 0;
  require(cusparseDgtsvInterleavedBatch_bufferSizeExt(handle.get(), algorithm, s.n, s.lower, s.diagonal, s.upper, s.b,
                                                      s.count, &bytes));
  return [=, workspace = device_array<char>(bytes)] {
    require(cusparseDgtsvInterleavedBatch(handle.get(), algorithm, s.n, s.lower, s.diagonal, s.upper, s.b, s.count,
                                          workspace.get()));
  };
}

ReadyCall cusparse_gtsv2(const RawTridiagonals& s) {
  const auto handle = handle_of(cusparseCreate, cusparseDestroy);
  std::size_t bytes = 0;
  require(cusparseDgtsv2_bufferSizeExt(handle.get(), s.n, 1, s.lower, s.diagonal, s.upper, s.b, s.n, &bytes));
  return [=, workspace = device_array<char>(bytes)] {
    require(cusparseDgtsv2(handle.get(), s.n, 1, s.lower, s.diagonal, s.upper, s.b, s.n, workspace.get()));
  };
}

}  // namespace tessel::bench
#endif
