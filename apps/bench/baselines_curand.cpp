#include "bench/baselines.hpp"

#if TESSEL_BENCH_CUSOLVER
#include <curand.h>
#include <thrust/execution_policy.h>
#include <thrust/random.h>
#include <thrust/shuffle.h>

#include <map>
#include <type_traits>

#include "bench/cuda_calls.hpp"

namespace tessel::bench {
namespace {

/// Keeps one block of each size, which is all that a shuffle asks for.
struct KeepingAllocator {
  using value_type = char;
  std::map<std::ptrdiff_t, std::shared_ptr<char>> blocks;

  char* allocate(std::ptrdiff_t bytes) {
    std::shared_ptr<char>& block = blocks[bytes];
    if (!block) {
      block = device_array<char>(bytes);
    }
    return block.get();
  }
  void deallocate(char* /*block*/, std::size_t /*bytes*/) {}
};

}  // namespace

template <class T>
ReadyCall curand_fill(T* values, std::size_t n, [[maybe_unused]] bool normal) {
  curandGenerator_t made = nullptr;
  require(curandCreateGenerator(&made, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  return [=, generator = std::shared_ptr<curandGenerator_st>(made, curandDestroyGenerator)] {
    if constexpr (std::is_same_v<T, float>) {
      require(normal ? curandGenerateNormal(generator.get(), values, n, 0, 1)
                     : curandGenerateUniform(generator.get(), values, n));
    } else if constexpr (std::is_same_v<T, double>) {
      require(normal ? curandGenerateNormalDouble(generator.get(), values, n, 0, 1)
                     : curandGenerateUniformDouble(generator.get(), values, n));
    } else {
      require(curandGenerate(generator.get(), values, n));
    }
  };
}

template ReadyCall curand_fill(float*, std::size_t, bool);
template ReadyCall curand_fill(double*, std::size_t, bool);
template ReadyCall curand_fill(std::uint32_t*, std::size_t, bool);

ReadyCall thrust_shuffle(int* values, std::size_t n) {
  return [=, allocator = std::make_shared<KeepingAllocator>(), engine = thrust::default_random_engine()]() mutable {
    thrust::shuffle(thrust::cuda::par_nosync(*allocator), values, values + n, engine);
  };
}

}  // namespace tessel::bench
#endif
