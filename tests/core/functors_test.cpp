// A call's copies of a user's functor do not count as owners of its Views.
#include <algorithm>
#include <vector>

#include "support/spaces.hpp"

namespace tessel::test {

/// Notes in each element how many owners its View has.
template <class Exec>
struct NoteOwners {
  Kokkos::View<int*, Exec> owners;

  template <class... Sums>
  KOKKOS_FUNCTION bool operator()(std::int64_t i, Sums&... /*sums*/) const {
    owners(i) = owners.use_count();
    return false;
  }
};

namespace {

TESSEL_SUITE_ON(Functors, CpuSpaces);

TYPED_TEST(Functors, NoCopyOwnsItsViews) {
  constexpr int n = 20000;
  const NoteOwners<TypeParam> note{Kokkos::View<int*, TypeParam>("owners", n)};
  const auto expect_one_owner = [&](const char* call) {
    EXPECT_EQ(std::count(note.owners.data(), note.owners.data() + n, 1), n) << call;
    EXPECT_EQ(note.owners.use_count(), 1) << call;
    Kokkos::deep_copy(note.owners, 0);
  };
  const auto& context = this->context();
  const Kokkos::View<double*, TypeParam> rows("rows", n);

  double total = 0;
  parallel_sum(context, "sum", n, note, total);
  expect_one_owner("parallel_sum");
  parallel_deposit(context, "deposit", n, note, ScatterSums(context, rows, 1));
  expect_one_owner("parallel_deposit");
  EXPECT_EQ(remove_if(context, note, rows), n);
  expect_one_owner("remove_if");
  const Kokkos::View<int*, TypeParam> indices("indices", n);
  const Kokkos::View<int, TypeParam> count("count");
  find_all(context, n, note, indices, count);
  expect_one_owner("find_all");

  const std::vector copies(1, rows);
  EXPECT_EQ(rows.use_count(), 2);
}

}  // namespace
}  // namespace tessel::test
