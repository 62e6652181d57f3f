#include <set>
#include <tessel/digest.hpp>

#include "support/guarded.hpp"
#include "support/spaces.hpp"
#include "support/terms.hpp"

namespace tessel::test {
namespace {

/// As the manual defines it.
template <class T>
std::uint64_t plain_digest(const std::vector<T>& elements, std::uint64_t view = 0) {
  const auto mix = [](std::uint64_t z) {
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
  };
  std::uint64_t total = 0;
  std::uint64_t place = 0;
  for (const T& element : elements) {
    for (std::size_t byte = 0; byte < sizeof(T); byte += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, reinterpret_cast<const char*>(&element) + byte, std::min<std::size_t>(8, sizeof(T) - byte));
      total += mix(word ^ (mix(view + 1) + place++ * 0x9E3779B97F4A7C15U));
    }
  }
  return total;
}

TESSEL_SUITE(Digests);

TYPED_TEST(Digests, FollowTheirDefinitionForAnyTypeAndStride) {
  for (const std::size_t n : {0U, 1U, 1025U, small_inputs<TypeParam>() ? 20001U : 1000001U}) {
    const auto reals = rough_reals<double>(n);
    const auto shorts = integers_between<short>(n, -999, 999);
    const auto ints = integers_between<int>(n, -999, 999);
    const auto maps = affine_maps<3>(n);
    const Guarded<double, TypeParam> strided(reals, placements[2]);
    EXPECT_EQ(tessel::digest(this->exec(), strided.view()), plain_digest(reals));
    const auto result = upload<TypeParam>(std::vector<std::uint64_t>{5});
    tessel::digest(this->context(), views(upload<TypeParam>(shorts), upload<TypeParam>(maps), upload<TypeParam>(ints)),
                   app::as_scalar(result));
    EXPECT_EQ(download(result)[0], plain_digest(shorts) + plain_digest(maps, 1) + plain_digest(ints, 2));
  }
}

TYPED_TEST(Digests, SeeIndicesButNoLayout) {
  const auto by_rows = upload<TypeParam>(std::vector{1, 2, 3, 4, 5, 6});
  const auto by_columns = upload<TypeParam>(std::vector{1, 4, 2, 5, 3, 6});
  const auto of = [&](const auto& rows) { return tessel::digest(this->context(), rows); };
  EXPECT_EQ(of(app::as_grid<Kokkos::LayoutRight>(by_rows, 2, 3)), of(app::as_grid(by_columns, 2, 3)));
  const std::set<std::uint64_t> all{of(by_rows),
                                    of(by_columns),
                                    of(views(by_rows, by_columns)),
                                    of(views(by_columns, by_rows)),
                                    of(upload<TypeParam>(std::vector{1, 2, 3, 4, 5, 6, 0})),
                                    of(upload<TypeParam>(std::vector{0.0})),
                                    of(upload<TypeParam>(std::vector{-0.0}))};
  EXPECT_EQ(all.size(), 7U);
}

}  // namespace
}  // namespace tessel::test
