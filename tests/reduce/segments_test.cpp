// segmented_reduce and reduce_by_key, against plain loops.
#include <numeric>
#include <tessel/reduce.hpp>

#include "reduce/plain_tree.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"
#include "support/terms.hpp"

namespace tessel::test {
namespace {

std::vector<int> offsets_of(const std::vector<int>& lengths, int first = 0) {
  std::vector<int> offsets{first};
  for (const int length : lengths) {
    offsets.push_back(offsets.back() + length);
  }
  return offsets;
}

/// Each mean length chooses another width. Among them are lengths on both sides of each power of two.
template <class Exec>
std::vector<std::vector<int>> mixes() {
  std::vector<std::vector<int>> all{{}, {0}, {1}, {300001}};
  for (const int mean : {1, 6, 12, 25, 50, 100, 200}) {
    std::vector<int> lengths = integers_between<int>((small_inputs<Exec>() ? 9000 : 900000) / mean, 0, 2 * mean);
    for (int power = 4; power <= 256; power *= 2) {
      lengths.insert(lengths.begin() + power % 37, {power - 1, power, power + 1});
    }
    all.push_back(lengths);
  }
  // Stretches of one length, with one odd segment in some.
  all.emplace_back();
  for (int length = 0; length <= 17; ++length) {
    all.back().insert(all.back().end(), small_inputs<Exec>() ? 9 : 1500, length);
    all.back().end()[-5] += length % 2;
  }
  // Few enough for the teams of one launch to share the long ones.
  for (const int longest : {1025, 9000}) {
    std::vector<int> lengths = integers_between<int>(small_inputs<Exec>() ? 40 : 900, 0, 300);
    lengths.insert(lengths.begin() + 9, {longest, 2048, 3000});
    lengths.push_back(2049);
    all.push_back(lengths);
  }
  all.push_back({511, 512, 513, 0, 1023, 1024, 1025, 2047, 2049, 3, 8191, 8192, 8193, 32767, 32768, 32769, 65537, 2});
  return all;
}

template <class T>
std::vector<T> plain_sums(const std::vector<int>& offsets, const std::vector<T>& values) {
  std::vector<T> sums;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    sums.push_back(plain_tree(std::vector(values.begin() + offsets[s], values.begin() + offsets[s + 1])));
  }
  return sums;
}

TESSEL_SUITE(Segments);

TYPED_TEST(Segments, SumsFollowTheTreeForAnyMixOfLengths) {
  std::size_t turn = 0;
  for (const std::vector<int>& lengths : mixes<TypeParam>()) {
    const auto offsets = offsets_of(lengths, 5);
    const auto values = rough_reals<double>(offsets.back() + 3);
    const Guarded<double, TypeParam> sums(std::vector<double>(lengths.size(), 7), placements[turn / 3 % 3]);
    segmented_reduce(this->context(), upload<TypeParam>(offsets),
                     Guarded<double, TypeParam>(values, placements[turn % 3]).view(), sums.view());
    EXPECT_TRUE(same_bits(sums.values(), plain_sums(offsets, values))) << "mix " << turn;
    ++turn;
  }
}

TYPED_TEST(Segments, AShortSumIgnoresItsNeighboursAndIsNeverMinusZero) {
  const double infinity = std::numeric_limits<double>::infinity();
  std::vector<double> values{-0.0, -0.0, -0.0, infinity, 1, 2};
  values.resize(20, std::numeric_limits<double>::quiet_NaN());
  const auto sums = upload<TypeParam>(std::vector<double>(4, 7));
  segmented_reduce(this->context(), upload<TypeParam>(offsets_of({3, 0, 1, 2})), upload<TypeParam>(values), sums);
  EXPECT_TRUE(same_bits(download(sums), std::vector{0.0, 0.0, infinity, 3.0}));
}

TYPED_TEST(Segments, ColumnsOfAnyLayoutAreReducedApart) {
  constexpr std::size_t columns = 5;  // which a CPU takes as three and two
  const auto offsets = offsets_of({3, 0, 700, 40000, 17, 1, 5000});
  const std::size_t n = offsets.back();
  const auto values = rough_reals<float>(columns * n);
  const auto on_space = upload<TypeParam>(values);
  const auto sums = upload<TypeParam>(std::vector<double>(columns * 7));
  const auto starts = upload<TypeParam>(std::vector<std::uint16_t>(offsets.begin(), offsets.end()));
  segmented_reduce(this->context(), starts, app::as_grid<Kokkos::LayoutRight>(on_space, n, columns),
                   app::as_grid(sums, 7, columns));
  std::vector<double> expected;
  for (std::size_t column = 0; column < columns; ++column) {
    std::vector<double> own;
    for (std::size_t i = 0; i < n; ++i) {
      own.push_back(values[columns * i + column]);
    }
    const auto own_sums = plain_sums(offsets, own);
    expected.insert(expected.end(), own_sums.begin(), own_sums.end());
  }
  EXPECT_TRUE(same_bits(download(sums), expected));
}

template <int Maps, class Exec>
void compose_segments(const Context<Exec>& context, const std::vector<int>& lengths) {
  const auto offsets = offsets_of(lengths);
  const auto maps = affine_maps<Maps>(offsets.back());
  const Affine<Maps> start(9);  // no identity, so it shows if it is joined twice
  const auto results = upload<Exec>(affine_maps<Maps>(lengths.size()));
  segmented_reduce(context, upload<Exec>(offsets), upload<Exec>(maps), results, start, Compose());
  std::vector<Affine<Maps>> expected;
  for (std::size_t s = 0; s < lengths.size(); ++s) {
    expected.push_back(std::accumulate(maps.begin() + offsets[s], maps.begin() + offsets[s + 1], start, Compose()));
  }
  EXPECT_TRUE(download(results) == expected) << lengths.size() << " segments of " << Maps << " maps";
}

TYPED_TEST(Segments, AnOperationSeesTheTermsInOrder) {
  for (const std::size_t mix : {3, 5, 8, 11}) {
    compose_segments<1>(this->context(), mixes<TypeParam>()[mix]);
    compose_segments<7>(this->context(), mixes<TypeParam>()[mix]);
  }
}

TYPED_TEST(Segments, IntegersMayPassTheirLimitButNotEndThere) {
  const auto sum_of = [&](const auto& values, auto result) {
    const auto results = upload<TypeParam>(std::vector{result});
    segmented_reduce(this->exec(), upload<TypeParam>(std::vector<int>{0, static_cast<int>(values.size())}),
                     upload<TypeParam>(values), results);
    return download(results)[0];
  };
  std::vector<std::int64_t> values(20000, INT64_MAX);
  values.resize(39999, -INT64_MAX);
  EXPECT_EQ(sum_of(values, std::int64_t{}), INT64_MAX);
  values.push_back(1);
  EXPECT_TRUE(throws<std::runtime_error>("overflows", [&] { sum_of(values, std::int64_t{}); }));
  EXPECT_EQ(sum_of(std::vector<short>(9000, -3), int{}), -27000);
  EXPECT_TRUE(throws<std::runtime_error>("overflows", [&] { sum_of(std::vector<short>(70000, INT16_MIN), int{}); }));
}

TYPED_TEST(Segments, BadOffsetsAreReportedWithNoStrayAccess) {
  const auto values = upload<TypeParam>(std::vector<double>(70000, 1));
  std::vector<int> to_and_fro(4000);
  for (std::size_t s = 1; s < to_and_fro.size(); s += 2) {
    to_and_fro[s] = 70000;
  }
  for (const std::vector<int>& offsets :
       {std::vector{-1, 3, 5}, std::vector{0, 5, 70001}, std::vector{0, 5, 4}, std::vector{-4, 0, 4},
        std::vector{69985, 69993, 70001}, to_and_fro, std::vector{0, 70000, 0, 70000, 0, 70000, 0, 70000, 0, 70000}}) {
    const Guarded<double, TypeParam> sums(std::vector<double>(offsets.size() - 1, -1));
    EXPECT_TRUE(throws<std::runtime_error>("offsets must ascend", [&] {
      segmented_reduce(this->exec(), upload<TypeParam>(offsets), values, sums.view());
    }));
    const std::vector<double> found = sums.values();
    for (std::size_t s = 0; s < found.size(); ++s) {
      EXPECT_TRUE(found[s] == -1 || found[s] == offsets[s + 1] - offsets[s]) << s;
    }
  }
  const auto wrapping = upload<TypeParam>(std::vector<std::int64_t>{INT64_MAX - 2, INT64_MAX, INT64_MIN + 2});
  EXPECT_TRUE(throws<std::runtime_error>("offsets must ascend", [&] {
    segmented_reduce(this->exec(), wrapping, values, upload<TypeParam>(std::vector<double>(2)));
  }));
  const auto offsets = upload<TypeParam>(std::vector{0, 1, 2});
  const auto three = upload<TypeParam>(std::vector<double>(3, -1));
  EXPECT_TRUE(throws("results has 3 rows but offsets gives 2",
                     [&] { segmented_reduce(this->context(), offsets, values, three); }));
  EXPECT_TRUE(throws(
      "overlap", [&] { segmented_reduce(this->context(), offsets, three, Kokkos::subview(three, std::pair(0, 2))); }));
  EXPECT_TRUE(throws("columns", [&] {
    segmented_reduce(this->context(), offsets, app::as_grid(values, 9, 2), app::as_grid(three, 2, 1));
  }));
  EXPECT_EQ(download(three), std::vector<double>(3, -1));
}

TYPED_TEST(Segments, RunsOfKeysHaveTheSameSums) {
  std::size_t turn = 0;
  for (std::vector<int> lengths : mixes<TypeParam>()) {
    lengths.erase(std::remove(lengths.begin(), lengths.end(), 0), lengths.end());
    std::vector<int> keys;
    std::vector<int> names;
    for (const int length : lengths) {
      names.push_back(static_cast<int>(names.size() % 3));
      keys.insert(keys.end(), length, names.back());
    }
    const auto values = rough_reals<double>(keys.size());
    std::vector<double> expected = plain_sums(offsets_of(lengths), values);
    const std::size_t room = lengths.size() + turn % 2;
    const Guarded<int, TypeParam> unique_keys(std::vector<int>(room, 7), placements[turn % 3]);
    const Guarded<double, TypeParam> sums(std::vector<double>(room, 7));
    EXPECT_EQ(reduce_by_key(this->context(), Guarded<int, TypeParam>(keys, placements[turn % 3]).view(),
                            upload<TypeParam>(values), unique_keys.view(), sums.view()),
              lengths.size());
    names.resize(room, 7);
    expected.resize(room, 7);
    EXPECT_TRUE(same_bits(unique_keys.values(), names)) << "mix " << turn;
    EXPECT_TRUE(same_bits(sums.values(), expected)) << "mix " << turn;
    ++turn;
  }
}

TYPED_TEST(Segments, KeysTieAsInASortAndAShortOutputIsBadData) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const auto keys = upload<TypeParam>(std::vector{-0.0, 0.0, 1.0, nan, -nan});
  const auto maps = affine_maps<1>(5);
  const Affine<1> start(4);
  const auto count = upload<TypeParam>(std::vector<short>{-1});
  const auto unique_keys = upload<TypeParam>(std::vector<double>(3));
  const auto results = upload<TypeParam>(affine_maps<1>(3));
  reduce_by_key(this->context(), keys, upload<TypeParam>(maps), unique_keys, results, app::as_scalar(count), start,
                Compose());
  EXPECT_EQ(download(count)[0], 3);
  EXPECT_TRUE(same_bits(download(unique_keys), {-0.0, 1.0, nan}));
  EXPECT_TRUE(download(results)[2] == Compose()(Compose()(start, maps[3]), maps[4]));

  const auto many = upload<TypeParam>(integers_between<int>(20000, 0, 1 << 30));
  const auto ones = upload<TypeParam>(std::vector<double>(20000, 1));
  const Guarded<int, TypeParam> few_keys(std::vector<int>(5000));
  const Guarded<double, TypeParam> few_sums(std::vector<double>(5000));
  reduce_by_key(this->context(), many, ones, few_keys.view(), few_sums.view(), app::as_scalar(count));
  EXPECT_TRUE(throws<std::runtime_error>("too short", [&] { this->context().wait(); }));
  EXPECT_EQ(download(count)[0], 5000);
  EXPECT_EQ(few_keys.values(), download(Kokkos::subview(many, std::pair(0, 5000))));
  EXPECT_EQ(few_sums.values(), std::vector<double>(5000, 1));
  EXPECT_TRUE(throws("values has 3 rows but keys has 20000", [&] {
    (void)reduce_by_key(this->context(), many, unique_keys, few_keys.view(), few_sums.view());
  }));
  EXPECT_TRUE(throws("results has 3 rows but unique_keys has 5000",
                     [&] { (void)reduce_by_key(this->context(), many, ones, few_keys.view(), unique_keys); }));
}

}  // namespace
}  // namespace tessel::test
