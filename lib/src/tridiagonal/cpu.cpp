// The phases of a tridiagonal call on a CPU.
#include <tessel/detail/tridiagonal/phases.hpp>

#include "lu/each_scalar.hpp"
#include "lu/share_items.hpp"
#include "tridiagonal/interleaved_batch.hpp"
#include "tridiagonal/interleaved_blocks.hpp"

namespace tessel::detail::tridiagonal {
namespace {

template <class T>
class CpuPhases {
 public:
  static constexpr bool interleaves = false;

  CpuPhases(const CpuTeams& teams, const TridiagonalJob<T>& job)
      : teams_(teams), job_(job), packs_(has_packs() ? (job.items() + lanes - least_in_a_pack) / lanes : 0) {}

  template <class Step>
  void operator()(const char* label, i64 count, const Step& step) const {
    constexpr i64 work_of_a_step = 256;
    share(label, count, work_of_a_step, [&](i64 i, void* /*scratch*/) { step(i); });
  }
  void operator()(const char* label, i64 /*count*/, const SolveInOrder<T>& step) const { in_order(label, step); }
  void operator()(const char* label, i64 /*count*/, const FactorInOrder<T>& step) const { in_order(label, step); }
  void operator()(const char* label, i64 /*count*/, const SolveWithFactors<T>& step) const { in_order(label, step); }

  void partitioned(const PartitionedJob<T, true>& all) const {
    (*this)("tessel::tridiagonal::status", job_.status.data != nullptr ? job_.count : 0, ClearStatus<T>{job_});
    if (!has_packs() || BlockPacks<T>(job_).count() * least_in_a_pack > job_.items() * ceil_div(job_.n(), block_rows)) {
      run_partitioned(*this, all);
      return;
    }
    by_blocks("tessel::tridiagonal::parts", all, false);
    run_joins(*this, all, InterleavedBlocks<T>::level_of(job_.n()));
    if (job_.b.cols > 0) {
      by_blocks("tessel::tridiagonal::unknowns", all, true);
    }
  }

 private:
  using Packed = InterleavedSystems<Pack<T>, T>;
  using Single = InterleavedSystems<T, T>;
  static constexpr int lanes = Packed::lanes;
  /// Fewer items are quicker one by one.
  static constexpr int least_in_a_pack = lanes / 4 + 1;
  static constexpr i64 work_of_a_row = 16;

  template <class Step>
  void in_order(const char* label, const Step& step) const {
    const i64 packed = min(packs_ * lanes, job_.items());
    const i64 work = (packs_ > 0 ? lanes : 1) * work_of_a_row * job_.n();
    share(label, packs_ + job_.items() - packed, work, [&](i64 i, void* scratch) {
      if (i < packs_) {
        with_packs([&] { Packed(job_, i * lanes, scratch).run(step); });
      } else {
        Single(job_, packed + i - packs_, scratch).run(step);
      }
    });
  }

  void by_blocks(const char* label, const PartitionedJob<T, true>& all, bool down) const {
    share(label, BlockPacks<T>(job_).count(), lanes * work_of_a_row * min(job_.n(), +block_rows),
          [&](i64 pack, void* scratch) { with_packs([&] { InterleavedBlocks<T>(all, pack, scratch).run(down); }); });
  }

  /// Every launch asks for the same scratch, so that it is allocated before anything is written.
  template <class Visit>
  void share(const char* label, i64 count, i64 work, const Visit& visit) const {
    const std::size_t scratch_bytes = job_.partitioned() ? sizeof(typename InterleavedBlocks<T>::Scratch)
                                      : packs_ > 0       ? Packed::scratch_bytes(job_.n())
                                                         : Single::scratch_bytes(job_.n());
    lu::share_items(teams_, label, count, work, scratch_bytes, visit);
  }

  const CpuTeams& teams_;
  const TridiagonalJob<T>& job_;
  i64 packs_;  // of items that are eliminated in order
};

}  // namespace

template <class T>
void cpu_tridiagonal(CpuTeams& teams, const TridiagonalCall<T>& call) {
  call(CpuPhases<T>(teams, call.job));
}

template <class T>
void cpu_solve_in_order(const TridiagonalJob<T>& job, i64 item) {
  using Single = InterleavedSystems<T, T>;
  alignas(64) char scratch[Single::scratch_bytes(tuning::longest_in_order)];
  simd::with_fma([&] { Single(job, item, scratch).run(SolveInOrder<T>{}); });
}

#define TESSEL_INSTANTIATE(T)                                          \
  template void cpu_tridiagonal(CpuTeams&, const TridiagonalCall<T>&); \
  template void cpu_solve_in_order(const TridiagonalJob<T>&, i64);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::tridiagonal
