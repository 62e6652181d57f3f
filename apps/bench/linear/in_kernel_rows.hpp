// The rows for dense solves within a user's kernel. Their baseline is tessel::solve of the same batch.
#pragma once

#include "bench/linear/dense_rows.hpp"

namespace tessel::bench {

/// A user's kernel that copies each system to scratch, solves it there, and keeps the solution. Its matrices are
/// contiguous, in `Layout`.
template <class T, class Exec, class Layout>
struct SolveInScratch {
  using Policy = Kokkos::TeamPolicy<Exec>;
  using Matrix = Kokkos::View<T**, Layout, typename Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  using Column = Kokkos::View<T*, typename Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;

  T* a;
  T* b;
  int* status;
  int n;

  void run(int count, int threads) const {
    const auto bytes = Kokkos::PerTeam(Matrix::shmem_size(n, n) + Column::shmem_size(n));
    Kokkos::parallel_for("team::solve", Policy(count, threads).set_scratch_size(0, bytes), *this);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const typename Policy::member_type& member) const {
    const std::int64_t system = member.league_rank();
    const Matrix own(member.team_scratch(0), n, n);
    const Column x(member.team_scratch(0), n);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(member, n * n), [&](int k) { own.data()[k] = a[system * n * n + k]; });
    Kokkos::parallel_for(Kokkos::TeamThreadRange(member, n), [&](int k) { x(k) = b[system * n + k]; });
    member.team_barrier();
    const int result = team::solve(member, own, x);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(member, n), [&](int k) { b[system * n + k] = x(k); });
    Kokkos::single(Kokkos::PerTeam(member), [&] {
      status[system] = result;
      a[(system + 1) * n * n - 1] = own(n - 1, n - 1);  // by which SolvesDense knows a singular system
    });
  }
};

/// A user's kernel in which each thread solves a system where it lies.
template <class T, class Exec>
struct SolveInPlace {
  Batch<T, Exec> a;
  Batch<T, Exec> b;
  int* status;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t system) const {
    status[system] =
        thread::solve(Kokkos::subview(a, system, Kokkos::ALL, Kokkos::ALL), Kokkos::subview(b, system, Kokkos::ALL, 0));
  }
};

template <class T, class Exec>
class InKernelWork {
 public:
  /// With no `threads`, the thread:: form is timed.
  InKernelWork(const DenseShape& shape, int threads, double target)
      : systems_{shape}, threads_(threads), target_(target) {}

  void prepare(std::uint64_t seed) { systems_.draw(seed); }
  [[nodiscard]] bool verify() const { return systems_.are_solved(); }

  std::vector<Contender> contenders() {
    return {{"Tessel", [this] { solve_in_kernel(); }},
            {"tessel::solve of the batch", [this] { solve(systems_.context, a(), b(), systems_.status); }, target_}};
  }

 private:
  [[nodiscard]] Batch<T, Exec> a() const { return systems_.view_of(systems_.a.working); }
  [[nodiscard]] Batch<T, Exec> b() const { return systems_.view_of(systems_.b.working); }

  template <class Layout>
  void solve_in_scratch() const {
    SolveInScratch<T, Exec, Layout>{a().data(), b().data(), systems_.status.data(), systems_.shape.n}.run(
        systems_.shape.count, threads_);
  }

  void solve_in_kernel() const {
    if (threads_ > 0) {
      systems_.shape.order == Order::columns ? solve_in_scratch<Kokkos::LayoutLeft>()
                                             : solve_in_scratch<Kokkos::LayoutRight>();
    } else if constexpr (!is_gpu<Exec>) {
      Kokkos::parallel_for("thread::solve", Range<Exec>(0, systems_.shape.count),
                           SolveInPlace<T, Exec>{a(), b(), systems_.status.data()});
    }
  }

  DenseSystems<T, Exec> systems_;
  int threads_;
  double target_;
};

template <class T, class Exec>
void add_in_kernel_rows_of(Plan& plan) {
  const auto add = [&](int n, int threads, Order order) {
    const std::size_t entries = plan.scaled(is_gpu<Exec> ? 26 : 24);
    const std::string form =
        threads > 0 ? "team::solve in scratch, teams of " + std::to_string(threads) : "thread::solve";
    add_linear_row<InKernelWork<T, Exec>, Exec>(
        plan,
        form + ", " + Plan::describe(entries) + " " + plural<T>() + ", n = " + std::to_string(n) + remark_on(order),
        DenseShape{std::max(2, static_cast<int>(entries / n / n)), n, order}, threads, is_gpu<Exec> ? 0.6 : 0.5);
  };
  for (const Order order : {Order::columns, Order::layout_right}) {
    if (is_gpu<Exec>) {
      for (const auto& [n, threads] : {std::pair{16, 32}, {32, 32}, {53, 64}, {53, 128}}) {
        add(n, threads, order);
      }
    } else {
      add(32, 0, order);
      add(53, 0, order);
      add(32, 1, order);
    }
  }
}

}  // namespace tessel::bench
