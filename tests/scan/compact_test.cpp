#include <tessel/compact.hpp>

#include "support/numbered_rows.hpp"
#include "support/spaces.hpp"
#include "support/terms.hpp"

namespace tessel::test {
namespace {

template <class Exec>
struct IsBelow {
  app::Vector<int, Exec> draws;
  int limit;

  KOKKOS_FUNCTION bool operator()(std::int64_t i) const { return draws(i) < limit; }
};

/// Draws from 0 to 99.
template <class Exec>
struct Selection {
  IsBelow<Exec> predicate;
  std::vector<int> chosen;
  std::vector<int> others;

  Selection(std::size_t n, int percent) : predicate{upload<Exec>(integers_between<int>(n, 0, 99)), percent} {
    int i = 0;
    for (const int draw : download(predicate.draws)) {
      (draw < percent ? chosen : others).push_back(i++);
    }
  }
};

/// Rows, and how many in a hundred are chosen.
template <class Exec>
std::vector<std::pair<std::size_t, int>> selections() {
  return {{0, 50},   {1, 100},   {1, 0},     {4095, 50},  {4096, 100},
          {4097, 2}, {8193, 98}, {20000, 0}, {17000, 30}, {small_inputs<Exec>() ? 30000 : 1500000, 50}};
}

TESSEL_SUITE(Compact);

TYPED_TEST(Compact, FindAllGivesTheIndicesInOrder) {
  auto cases = selections<TypeParam>();
  cases.emplace_back(260 * 4096, 1);  // past a GPU's window of tiles
  for (const auto& [n, percent] : cases) {
    Selection<TypeParam> selection(n, percent);
    const Guarded<int, TypeParam> indices(std::vector<int>(selection.chosen.size() + n % 2, -1), placements[n % 3]);
    EXPECT_EQ(find_all(this->context(), n, selection.predicate, indices.view()), selection.chosen.size());
    selection.chosen.resize(indices.view().size(), -1);
    EXPECT_TRUE(same_bits(indices.values(), selection.chosen)) << n;
  }
}

TYPED_TEST(Compact, CopyIfAndRemoveIfKeepTheOrderOfABundle) {
  for (const auto& [n, percent] : selections<TypeParam>()) {
    const Selection<TypeParam> selection(n, percent);
    const int more = n == 17000 ? 30 : 0;  // than one launch takes
    const NumberedRows<TypeParam> source(n, 0, more);
    const NumberedRows<TypeParam> destination(selection.chosen.size() + 3, 77, more);
    const auto count = upload<TypeParam>(std::vector<unsigned>{9});
    copy_if(this->context(), selection.predicate, source.bundle(), destination.bundle(), app::as_scalar(count));
    EXPECT_EQ(download(count)[0], selection.chosen.size());
    EXPECT_TRUE(destination.starts_with(selection.chosen));
    EXPECT_EQ(remove_if(this->context(), selection.predicate, source.bundle()), selection.others.size());
    EXPECT_TRUE(source.starts_with(selection.others));
  }
}

template <class Exec>
struct RepeatsTheLast {
  app::Vector<int, Exec> rows;

  KOKKOS_FUNCTION bool operator()(std::int64_t i) const { return i > 0 && rows(i) == rows(i - 1); }
};

TYPED_TEST(Compact, APredicateSeesTheRowsAsTheyWere) {
  std::vector<int> expected = integers_between<int>(small_inputs<TypeParam>() ? 50000 : 3000000, 0, 1);
  const auto rows = upload<TypeParam>(expected);
  const std::int64_t count = remove_if(this->exec(), RepeatsTheLast<TypeParam>{rows}, rows);
  expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
  EXPECT_TRUE(same_bits(download(Kokkos::subview(rows, std::pair<std::int64_t, std::int64_t>(0, count))), expected));
}

TYPED_TEST(Compact, AShortOutputIsBadDataAndGetsTheFirstRows) {
  Selection<TypeParam> selection(20000, 50);
  selection.chosen.resize(5001);
  const auto count = upload<TypeParam>(std::vector{-1});
  const Guarded<short, TypeParam> indices(std::vector<short>(5001));
  EXPECT_TRUE(throws<std::runtime_error>(
      "too short", [&] { (void)find_all(this->context(), 20000, selection.predicate, indices.view()); }));
  EXPECT_EQ(indices.values(), std::vector<short>(selection.chosen.begin(), selection.chosen.end()));
  const NumberedRows<TypeParam> source(20000);
  const NumberedRows<TypeParam> destination(5001, 77);
  EXPECT_TRUE(throws<std::runtime_error>("too short", [&] {
    copy_if(this->exec(), selection.predicate, source.bundle(), destination.bundle(), app::as_scalar(count));
  }));
  EXPECT_EQ(download(count)[0], 5001);
  EXPECT_TRUE(destination.starts_with(selection.chosen));
}

TYPED_TEST(Compact, BadArgumentsThrowWithNothingWritten) {
  const Selection<TypeParam> all(300, 100);
  const auto rows = upload<TypeParam>(std::vector<int>(300, 1));
  const auto fewer = upload<TypeParam>(std::vector<int>(299, 2));
  const auto bytes = upload<TypeParam>(std::vector<std::uint8_t>(300));
  const Context<TypeParam>& on = this->context();
  EXPECT_TRUE(throws("n is -1", [&] { (void)find_all(on, -1, all.predicate, rows); }));
  EXPECT_TRUE(throws("holds indices up to 255", [&] { (void)find_all(on, 300, all.predicate, bytes); }));
  EXPECT_TRUE(throws("counts up to 255", [&] { remove_if(on, all.predicate, rows, app::as_scalar(bytes)); }));
  EXPECT_TRUE(throws("has 299 rows", [&] { (void)remove_if(on, all.predicate, views(rows, fewer)); }));
  EXPECT_TRUE(throws("overlap", [&] { (void)remove_if(on, all.predicate, views(rows, rows)); }));
  EXPECT_TRUE(throws("overlap", [&] { (void)copy_if(on, all.predicate, rows, rows); }));
  EXPECT_TRUE(throws("overlap", [&] { copy_if(on, all.predicate, rows, fewer, app::as_scalar(fewer)); }));
  EXPECT_TRUE(throws("differ in type", [&] { (void)copy_if(on, all.predicate, rows, bytes); }));
  EXPECT_EQ(download(rows), std::vector<int>(300, 1));
  EXPECT_EQ(download(fewer), std::vector<int>(299, 2));
}

TYPED_TEST(Compact, ScansAndCopiesTakeLittleWorkspace) {
  const std::size_t n = 200000;
  const Selection<TypeParam> selection(n, 50);
  const auto copy = upload<TypeParam>(std::vector<int>(n));
  EXPECT_GT(copy_if(this->context(), selection.predicate, selection.predicate.draws, copy), 0);
  inclusive_scan(this->context(), copy, copy);
  EXPECT_LE(this->context().bytes(), n * sizeof(int) / 100);
  this->context().wait();
}

}  // namespace
}  // namespace tessel::test
