// The GPU's fills. A thread takes evenly spaced elements, whose streams seldom differ in their high half, so a part of
// their first rounds is done once. If they do differ, or a first block will not do, it goes over its elements again.
#pragma once

#include <tessel/detail/random/fill_steps.hpp>
#include <tessel/detail/random/tuning.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::random {

template <class Draw>
TESSEL_FUNCTION void fill_walk(const FillJob<Draw>& job, const KeySchedule& keys, Elements::Element first,
                               Elements::Element step, int count) {
  const u64 stream = job.streams.first_index + static_cast<u64>(first.number);
  u64 product = u64{philox_multiplier1} * static_cast<u32>(stream);
  u64 product_step = philox_multiplier1 * static_cast<u64>(step.number);
  optimisation_barrier(product_step);  // or each sum becomes a product again
  auto* place = job.data + first.offset;
  bool done = true;
  const auto fill_one = [&](int i) {
    typename Draw::Value value;
    done &= job.draw.first(first_philox_block(job.streams.step, product, static_cast<u32>(stream >> 32), keys), value);
    place[i * step.offset] = value;
    product += product_step;
  };
  constexpr int together = Draw::is_brief ? tuning::draws_together : 2;
  int left = count;
  TESSEL_UNROLL_BY(1)
  for (; left >= together; left -= together, place += together * step.offset) {
    TESSEL_UNROLL
    for (int i = 0; i < together; ++i) {
      fill_one(i);
    }
  }
  TESSEL_UNROLL_BY(1)
  for (; left > 0; --left, place += step.offset) {
    fill_one(0);
  }
  if (!done || ((stream + static_cast<u64>((count - 1) * step.number)) ^ stream) >> 32 != 0) {
    TESSEL_UNROLL_BY(1)
    for (int i = 0; i < count; ++i) {
      job.data[first.offset + i * step.offset] = draw_whole(job.draw, job.streams, first.number + i * step.number);
    }
  }
}

/// A team fills one stretch of memory.
template <class Draw>
struct FillStretches {
  static constexpr int threads = tuning::FillLoop::threads;

  FillJob<Draw> job;
  int per_thread;
  KeySchedule keys{job.streams.key};

  TESSEL_FUNCTION void operator()(i64 thread) const {
    const i64 first = (thread & ~i64{threads - 1}) * per_thread + (thread & (threads - 1));
    const auto count = static_cast<int>(min<i64>(per_thread, (job.elements.count() - first + threads - 1) / threads));
    fill_walk(job, keys, {first, first}, {threads, threads}, count);
  }
};

/// For any layout: a thread's elements differ in their outermost index.
template <class Draw>
struct FillWalks {
  FillJob<Draw> job;
  Elements::Walk walk;
  KeySchedule keys{job.streams.key};

  TESSEL_FUNCTION void operator()(i64 start) const {
    const bool is_short = start + (walk.length - 1) * walk.apart >= job.elements.count();
    fill_walk(job, keys, job.elements[start], walk.step, walk.length - (is_short ? 1 : 0));
  }
};

template <class Exec, class Draw>
void gpu_fill(const Exec& exec, const char* label, const FillJob<Draw>& job) {
  using Loop = tuning::FillLoop;
  const i64 n = job.elements.count();
  const i64 wanted =
      min<i64>(ceil_div(n, i64{device_of(exec).sms} * tuning::busy_threads_per_sm), tuning::most_draws_per_thread);
  if (job.elements.are_contiguous()) {
    const i64 each =
        wanted < tuning::draws_together ? wanted : wanted / tuning::draws_together * tuning::draws_together;
    gpu_for_each<Loop>(exec, label, ceil_div(n, each * Loop::threads) * Loop::threads,
                       FillStretches<Draw>{job, static_cast<int>(each)});
  } else {
    const Elements::Walk walk = job.elements.walk(wanted);
    gpu_for_each<Loop>(exec, label, min(n, walk.apart), FillWalks<Draw>{job, walk});
  }
}

}  // namespace tessel::detail::random
