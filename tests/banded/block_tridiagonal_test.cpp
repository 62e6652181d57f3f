#include <limits>
#include <tessel/block_tridiagonal.hpp>

#include "lu/stored.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

/// One system. The pivots and status are set once it is factored.
template <class T>
struct BlockSystem {
  Batch<T> lower;
  Batch<T> diagonal;
  Batch<T> upper;
  Batch<T> b;
  Batch<int> pivots = {};
  int status = 0;
};

template <class T>
void subtract_plain_product(Dense<T>& c, const Dense<T>& l, const Dense<T>& u) {
  for (int j = 0; j < c.cols; ++j) {
    for (int k = 0; k < l.cols; ++k) {
      for (int i = 0; i < c.rows; ++i) {
        c(i, j) = plain_minus_product(c(i, j), l(i, k), u(k, j));
      }
    }
  }
}

/// The status is that of the pivots.
template <class T>
BlockSystem<T> plain_block_thomas(BlockSystem<T> s, Pivoting pivoting) {
  const auto n = static_cast<int>(s.b.size());
  for (int i = 0; i < n; ++i) {
    if (i > 0) {
      subtract_plain_product(s.diagonal[i], s.lower[i], s.upper[i - 1]);
      subtract_plain_product(s.b[i], s.lower[i], s.b[i - 1]);
    }
    const Factors<T> factors = plain_factor(s.diagonal[i], pivoting);
    s.diagonal[i] = factors.lu;
    s.pivots.push_back(factors.pivots);
    s.status = s.status == 0 && factors.status != 0 ? i * factors.lu.rows + factors.status : s.status;
    s.upper[i] = i + 1 < n ? plain_solve(factors, s.upper[i]) : s.upper[i];
    s.b[i] = plain_solve(factors, s.b[i]);
  }
  for (int i = n - 2; i >= 0; --i) {
    subtract_plain_product(s.b[i], s.upper[i], s.b[i + 1]);
  }
  return s;
}

/// The two blocks that lie outside the matrix hold NaN.
template <class T>
std::vector<BlockSystem<T>> random_block_systems(int count, int n, int m, int sides) {
  unsigned seed = m;
  const auto blocks = [&](int cols) {
    return batch_of<T>(n, [&](int /*i*/) { return random_matrix<T>(m, cols, ++seed); });
  };
  std::vector<BlockSystem<T>> all;
  for (int s = 0; s < count; ++s) {
    all.push_back({blocks(m), blocks(m), blocks(m), blocks(sides)});
    all[s].lower[0].entries.assign(m * m, detail::nan_of<T>());
    all[s].upper[n - 1] = all[s].lower[0];
  }
  return all;
}

/// One part of each system, with its blocks stacked in one matrix.
template <class T, class System>
Batch<T> stacked(const std::vector<System>& systems, Batch<T> System::*part) {
  return batch_of<T>(static_cast<int>(systems.size()), [&](int s) {
    const Batch<T>& blocks = systems[s].*part;
    const int m = blocks[0].rows;
    Dense<T> stack{static_cast<int>(blocks.size()) * m, blocks[0].cols};
    for (int i = 0; i < stack.rows; ++i) {
      for (int j = 0; j < stack.cols; ++j) {
        stack(i, j) = blocks[i / m](i % m, j);
      }
    }
    return stack;
  });
}

/// The first `count` stacks, each as n blocks of m rows.
template <class T, class Exec>
auto as_blocks(const Stored<T, Exec>& stacks, int count, int n, int m) {
  const auto all = stacks.matrices();
  return Kokkos::View<T****, Kokkos::LayoutStride, typename Exec::memory_space>(
      all.data(), Kokkos::LayoutStride(count, all.stride(0), n, all.stride(1) * std::max(m, 1), m, all.stride(1),
                                       all.extent(2), all.stride(2)));
}

template <class T, class Exec>
struct StoredBlockSystems {
  using System = BlockSystem<T>;

  int count;
  int n;
  int m;
  Stored<T, Exec> lower;
  Stored<T, Exec> diagonal;
  Stored<T, Exec> upper;
  Stored<T, Exec> b;
  Stored<int, Exec> pivots;
  Stored<int, Exec> status;

  /// The upper blocks and b have `other` storage.
  StoredBlockSystems(const std::vector<System>& all, Storage storage, Storage other)
      : count(static_cast<int>(all.size())),
        n(static_cast<int>(all[0].b.size())),
        m(all[0].b[0].rows),
        lower(stacked(all, &System::lower), storage),
        diagonal(stacked(all, &System::diagonal), storage),
        upper(stacked(all, &System::upper), other),
        b(stacked(all, &System::b), other),
        pivots(unset_ints<Exec>(count, n * m, storage)),
        status(unset_ints<Exec>(count)) {}

  template <class Element>
  [[nodiscard]] auto of(const Stored<Element, Exec>& part) const {
    return as_blocks(part, count, n, m);
  }
  [[nodiscard]] auto rows() const { return Kokkos::subview(of(pivots), Kokkos::ALL, Kokkos::ALL, Kokkos::ALL, 0); }

  void expect_matrix(const std::vector<System>& all) const {
    EXPECT_TRUE(lower.holds(stacked(all, &System::lower)));
    EXPECT_TRUE(diagonal.holds(stacked(all, &System::diagonal)));
    EXPECT_TRUE(upper.holds(stacked(all, &System::upper)));
  }
};

/// Both the two calls and the one give the bits of the plain loop. Returns the one call's statuses.
template <class Exec, class T>
std::vector<int> check_block_systems(Context<Exec>& context, const std::vector<BlockSystem<T>>& input, Storage storage,
                                     Storage other, Pivoting pivoting = Pivoting::partial) {
  std::vector<BlockSystem<T>> expected;
  std::vector<int> of_pivots;
  std::vector<int> of_both;
  for (const BlockSystem<T>& system : input) {
    expected.push_back(plain_block_thomas(system, pivoting));
    of_pivots.push_back(expected.back().status);
  }
  const Batch<T> solutions = stacked(expected, &BlockSystem<T>::b);
  for (std::size_t s = 0; s < input.size(); ++s) {
    of_both.push_back(solve_status(Factors<T>{{0, 0}, {0, 0}, of_pivots[s]}, solutions[s]));
    EXPECT_TRUE(of_pivots[s] == 0 || !solutions[s].finite());
  }
  for (const bool at_once : {false, true}) {
    const StoredBlockSystems<T, Exec> s(input, storage, other);
    SCOPED_TRACE(testing::Message() << s.count << " of " << s.n << " blocks of order " << s.m << ", at once "
                                    << at_once);
    if (at_once) {
      block_tridiagonal_factor_and_solve(context, s.of(s.lower), s.of(s.diagonal), s.of(s.upper), s.rows(), s.of(s.b),
                                         s.status.scalars(), {pivoting});
    } else {
      block_tridiagonal_factor(context, s.of(s.lower), s.of(s.diagonal), s.of(s.upper), s.rows(), s.status.scalars(),
                               {pivoting});
      block_tridiagonal_solve(context, s.of(s.lower), s.of(s.diagonal), s.of(s.upper), s.rows(), s.of(s.b));
    }
    context.wait();
    s.expect_matrix(expected);
    EXPECT_TRUE(s.pivots.holds(stacked(expected, &BlockSystem<T>::pivots)));
    EXPECT_TRUE(s.b.holds(solutions));
    EXPECT_TRUE(s.status.holds(statuses(at_once ? of_both : of_pivots)));
  }
  return of_both;
}

template <class T, class Exec>
void check_block_orders(Context<Exec>& context, std::initializer_list<int> orders) {
  for (const int m : orders) {
    const int count = small_inputs<Exec>() && m > 4 ? (m > 16 ? 2 : 128 / m / 2 + 3) : m > 16 ? 10 : 37;
    check_block_systems(context, random_block_systems<T>(count, 2 + m % 3, m, m % 4 == 1 ? 3 : 1), storages[m % 4],
                        storages[m % 7 == 0 ? 0 : m % 4], m % 6 == 0 ? Pivoting::none : Pivoting::partial);
  }
}

TESSEL_SUITE(BlockTridiagonal);

TYPED_TEST(BlockTridiagonal, EqualsAPlainLoop) {
  check_block_orders<double>(this->context(), {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 16, 17, 32, 33, 35});
  check_block_orders<float>(this->context(), {3, 6, 13, 18, 43});
  check_block_orders<Complex>(this->context(), {2, 5, 16, 19});
  check_block_orders<Kokkos::complex<float>>(this->context(), {4, 7, 14, 23});
  for (const Storage storage : storages) {
    check_block_systems(this->context(), random_block_systems<double>(19, 5, 5, 1), storage, storage);
  }
  check_block_systems(this->context(), random_block_systems<double>(1, 3, 4, 2), Storage::gaps, Storage::rows);
  check_block_systems(this->context(), random_block_systems<double>(1, 2, 70, 6), Storage::gaps, Storage::gaps);
  if (!small_inputs<TypeParam>()) {
    check_block_systems(this->context(), random_block_systems<double>(2, 3, 130, 1), Storage::rows, Storage::columns);
    check_block_systems(this->context(), random_block_systems<float>(610, 2, 3, 1), Storage::interleaved,
                        Storage::interleaved);
    check_block_systems(this->context(), random_block_systems<Complex>(1801, 3, 5, 1), Storage::interleaved,
                        Storage::interleaved);
  }
  check_block_systems(this->context(), random_block_systems<double>(9, 1, 5, 2), Storage::rows, Storage::rows);
  check_block_systems(this->context(), random_block_systems<double>(9, 3, 5, 0), Storage::rows, Storage::rows);
}

TYPED_TEST(BlockTridiagonal, BadSystemsGetAStatusAndDisturbNoOther) {
  for (const int m : {3, 9, 33}) {
    auto input = random_block_systems<double>(9, 3, m, 2);
    for (int j = 0; j < m; ++j) {
      input[1].diagonal[0](j, 1) = 0;
      input[8].lower[2](1, j) = input[8].diagonal[2](1, j) = 0;
      for (int i = 0; i < m; ++i) {  // ties among pivots, and zeros of either sign
        input[6].diagonal[0](i, j) = j > i ? -0.0 : (i + j) % 2 * 2 - 1;
        input[6].upper[0](i, j) = (i + j) % 3 == 0 ? -0.0 : 0.0;
      }
    }
    input[3].diagonal[1](2, 0) = std::numeric_limits<double>::infinity();
    input[4].upper[0](0, 2) = std::numeric_limits<double>::quiet_NaN();
    input[5].b[1](0, 1) = std::numeric_limits<double>::infinity();
    EXPECT_EQ(check_block_systems(this->context(), input, m == 3 ? Storage::interleaved : Storage::rows,
                                  Storage::interleaved),
              (std::vector{0, 2, 0, m + 1, m + 3, 3 * m + 1, 0, 0, 3 * m}));
  }
}

/// Rows of the diagonal blocks must be swapped, and the solution is 1, 2, 3, 4.
TYPED_TEST(BlockTridiagonal, OneSystemNeedsNoFirstIndex) {
  const Dense<double> unit{2, 2, {1, 0, 0, 1}};
  const StoredBlockSystems<double, TypeParam> s({{{unit, unit},
                                                  {{2, 2, {0, 2, 2, 0}}, {2, 2, {0, 4.5, 4.5, 0}}},
                                                  {unit, unit},
                                                  {{2, 1, {7, 6}}, {2, 1, {19, 15.5}}}}},
                                                Storage::rows, Storage::rows);
  const auto all = Kokkos::ALL;
  const auto one = [&](const auto& part) { return Kokkos::subview(s.of(part), 0, all, all, all); };
  const auto pivots = Kokkos::subview(s.rows(), 0, all, all);
  using Read = typename decltype(one(s.lower))::const_type;
  block_tridiagonal_factor(this->exec(), Read(one(s.lower)), one(s.diagonal), one(s.upper), pivots, s.status.scalar());
  block_tridiagonal_solve(this->exec(), Read(one(s.lower)), Read(one(s.diagonal)), Read(one(s.upper)), pivots,
                          Kokkos::subview(one(s.b), all, all, 0));
  EXPECT_TRUE(s.b.holds({{4, 1, {1, 2, 3, 4}}}));
  EXPECT_TRUE(s.pivots.holds({{4, 1, {1, 1, 1, 1}}}));
  EXPECT_TRUE(s.status.holds(statuses({0})));
}

TYPED_TEST(BlockTridiagonal, EmptySystemsHaveStatusZero) {
  using Space = typename TypeParam::memory_space;
  for (const auto& [count, n, m] : {std::tuple(2, 0, 3), {2, 3, 0}, {0, 3, 3}}) {
    const Kokkos::View<double****, Space> blocks("blocks", count, n, m, m);
    const Kokkos::View<double***, Space> b("b", count, n, m);
    const Kokkos::View<int***, Space> pivots("pivots", count, n, m);
    const auto status = unset_ints<TypeParam>(2);
    block_tridiagonal_factor_and_solve(this->exec(), blocks, blocks, blocks, pivots, b,
                                       Kokkos::subview(status.scalars(), std::pair(0, count)));
    block_tridiagonal_solve(this->exec(), blocks, blocks, blocks, pivots, b);
    EXPECT_TRUE(status.holds(statuses(count > 0 ? std::vector{0, 0} : std::vector{-5, -5})));
  }
}

TYPED_TEST(BlockTridiagonal, WrongShapesAndOverlapsChangeNothing) {
  const auto input = random_block_systems<double>(2, 3, 4, 1);
  const StoredBlockSystems<double, TypeParam> s(input, Storage::columns, Storage::columns);
  const auto solve = [&](const auto& l, const auto& d, const auto& u, const auto& pivots, const auto& b) {
    return [&] { block_tridiagonal_factor_and_solve(this->exec(), l, d, u, pivots, b, s.status.scalars()); };
  };
  const auto l = s.of(s.lower);
  const auto d = s.of(s.diagonal);
  const auto u = s.of(s.upper);
  const auto b = s.of(s.b);
  const auto few = Kokkos::subview(s.rows(), Kokkos::ALL, Kokkos::ALL, std::pair(0, 3));
  EXPECT_TRUE(throws("blocks are 3 x 4 but must be square", solve(l, as_blocks(s.diagonal, 2, 3, 3), u, s.rows(), b)));
  EXPECT_TRUE(throws("lower has 2 blocks but diagonal has 3", solve(as_blocks(s.lower, 2, 2, 4), d, u, s.rows(), b)));
  EXPECT_TRUE(throws("upper is for 1 systems", solve(l, d, as_blocks(s.upper, 1, 3, 4), s.rows(), b)));
  EXPECT_TRUE(throws("upper has blocks of 4 x 1 but needs 4 x 4", solve(l, d, b, s.rows(), u)));
  EXPECT_TRUE(throws("pivots has blocks of 3 x 1", solve(l, d, u, few, b)));
  EXPECT_TRUE(throws("b has blocks of 2 x 1", solve(l, d, u, s.rows(), as_blocks(s.b, 2, 3, 2))));
  EXPECT_TRUE(throws("lower and upper overlap", solve(u, d, u, s.rows(), b)));
  EXPECT_TRUE(throws("lower and b overlap", solve(l, d, u, s.rows(), l)));
  EXPECT_TRUE(throws("pivots and status overlap",
                     [&] { block_tridiagonal_factor(this->exec(), l, d, u, s.rows(), s.pivots.scalars()); }));
  s.expect_matrix(input);
  EXPECT_TRUE(s.b.holds(stacked(input, &BlockSystem<double>::b)));
  EXPECT_TRUE(s.status.holds(statuses({-5, -5})));
}

TYPED_TEST(BlockTridiagonal, APivotOutsideItsBlockIsBadData) {
  for (const auto& [m, storage] :
       {std::pair(4, Storage::interleaved), {4, Storage::gaps}, {33, Storage::rows}, {129, Storage::columns}}) {
    const auto input = random_block_systems<double>(2, 3, m, 1);
    const StoredBlockSystems<double, TypeParam> s(input, storage, storage);
    Batch<int> rows(2, {3 * m, 1});
    rows[1](3 * m - 1, 0) = storage == Storage::rows ? -1 : m;
    const Stored<int, TypeParam> pivots(rows, storage);
    EXPECT_TRUE(throws<std::runtime_error>("pivots holds", [&] {
      block_tridiagonal_solve(this->exec(), s.of(s.lower), s.of(s.diagonal), s.of(s.upper),
                              Kokkos::subview(s.of(pivots), Kokkos::ALL, Kokkos::ALL, Kokkos::ALL, 0), s.of(s.b));
    }));
    EXPECT_TRUE(s.b.holds(stacked(input, &BlockSystem<double>::b)));
  }
}

TEST(BlockTridiagonalOnHost, EachSmallOrderOfEachTypeHasThoseBits) {
  Context<Kokkos::Serial> context;
  for (int m = 1; m <= 8; ++m) {
    const Storage storage = storages[m % 4];
    check_block_systems(context, random_block_systems<float>(3, 3, m, 2), storage, storage);
    check_block_systems(context, random_block_systems<Complex>(1, 3, m, 1), storage, storage);
    check_block_systems(context, random_block_systems<Kokkos::complex<float>>(3, 3, m, 2), storage, storage);
  }
}

/// In plain LayoutLeft the block rows lie side by side too, and a CPU copies several apart at a time.
TEST(BlockTridiagonalOnHost, FewSystemsInLayoutLeftHaveThoseBits) {
  using Blocks = Kokkos::View<double****, Kokkos::LayoutLeft, Kokkos::HostSpace>;
  using System = BlockSystem<double>;
  constexpr int m = 13;
  for (const auto& [count, n] : {std::pair{2, 2}, {2, 17}, {3, 10}, {7, 5}}) {
    const std::vector<System> input = random_block_systems<double>(count, n, m, 1 + n % 2);
    const auto in_view = [](const std::vector<System>& all, Batch<double> System::*part) {
      Blocks view("blocks", all.size(), all[0].b.size(), m, (all[0].*part)[0].cols);
      for (std::size_t place = 0; place < view.size(); ++place) {
        const std::size_t rest = place / all.size();
        view.data()[place] = (all[place % all.size()].*part)[rest % view.extent(1)].entries[rest / view.extent(1)];
      }
      return view;
    };
    const Blocks lower = in_view(input, &System::lower);
    const Blocks diagonal = in_view(input, &System::diagonal);
    const Blocks upper = in_view(input, &System::upper);
    const Blocks b = in_view(input, &System::b);
    const Kokkos::View<int***, Kokkos::LayoutLeft, Kokkos::HostSpace> pivots("pivots", count, n, m);
    const Kokkos::DefaultHostExecutionSpace exec;
    block_tridiagonal_factor(exec, lower, diagonal, upper, pivots,
                             Kokkos::View<int*, Kokkos::HostSpace>("status", count));
    block_tridiagonal_solve(exec, lower, diagonal, upper, pivots, b);
    std::vector<System> solved;
    solved.reserve(count);
    for (const System& system : input) {
      solved.push_back(plain_block_thomas(system, Pivoting::partial));
    }
    EXPECT_EQ(std::memcmp(b.data(), in_view(solved, &System::b).data(), b.size() * sizeof(double)), 0)
        << count << " of " << n;
  }
}

}  // namespace
}  // namespace tessel::test
