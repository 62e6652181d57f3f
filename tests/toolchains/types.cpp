// The header kernels at -O3, over key and value types of many shapes, against std::stable_sort. An optimiser takes a
// struct apart by its fields, so it is their mix that matters, and not the size alone.
#ifdef TESSEL_AND_REFERENCE
#include <tessel/check.hpp>
#endif

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <random>
#include <tessel/permute.hpp>
#include <tessel/sort.hpp>
#include <vector>

#include "tally.hpp"

namespace tessel::test {
namespace {

// None has padding, so their bytes can be compared.
struct Colour {
  std::uint8_t rank, green, blue;
};
struct Hit {
  std::int32_t rank;
  float energy;
};
struct Vertex {
  float rank, y, z;
};
struct Tagged {
  double weight;
  std::int32_t rank, tag;
};
struct Row {
  std::uint32_t rank, part;
  double x, y;
};
struct alignas(16) Cell {
  std::int16_t rank, neighbours[7];
  double state[2];
};
struct Particle {
  double position[3];
  std::int64_t rank;
  float charge, mass;
};

struct ByRank {
  template <class T>
  KOKKOS_FUNCTION bool operator()(const T& a, const T& b) const {
    return a.rank < b.rank;
  }
};

template <class T>
using HostVector = Kokkos::View<T*, Kokkos::HostSpace>;

/// Every byte is random, and small enough that no field is a NaN.
template <class T>
std::vector<T> random_items(std::size_t n, std::mt19937& random) {
  std::vector<unsigned char> bytes(n * sizeof(T));
  std::generate(bytes.begin(), bytes.end(), [&] { return 1 + random() % 100; });
  std::vector<T> items(n);
  std::memcpy(static_cast<void*>(items.data()), bytes.data(), bytes.size());
  return items;
}

template <class T>
HostVector<T> view_of(std::vector<T>& items) {
  return HostVector<T>(items.data(), items.size());
}

/// Whether item i has the bytes of input[order[i]].
template <class T>
bool follows(const std::vector<T>& items, const std::vector<T>& input, const std::vector<std::uint32_t>& order) {
  for (std::size_t i = 0; i < items.size(); ++i) {
    const void* const actual = &items[i];
    const void* const expected = &input[order[i]];
    if (std::memcmp(actual, expected, sizeof(T)) != 0) {
      return false;
    }
  }
  return true;
}

template <class Key, class Less>
std::vector<std::uint32_t> stable_order(const std::vector<Key>& keys, const Less& less) {
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return less(keys[a], keys[b]); });
  return order;
}

template <class Exec>
class Sorts {
 public:
  Sorts(Tally& tally, std::vector<std::size_t> sizes) : tally_(tally), sizes_(std::move(sizes)) {}

  /// With a Value of void, the keys are sorted alone.
  template <class Key, class Value>
  void by_comparator(const char* types) {
    for (const std::size_t n : sizes_) {
      std::vector<Key> input = random_items<Key>(n, random_);
      for (Key& key : input) {
        key.rank = static_cast<decltype(key.rank)>(random_() % 200);
      }
      const std::vector<std::uint32_t> order = stable_order(input, ByRank());
      std::vector<Key> keys = input;
      if constexpr (std::is_void_v<Value>) {
        sort(context_, view_of(keys), ByRank());
      } else {
        const std::vector<Value> payload = random_items<Value>(n, random_);
        std::vector<Value> values = payload;
        sort_by_key(context_, view_of(keys), view_of(values), ByRank());
        expect(follows(values, payload, order), "the values", types, n);
      }
      expect(follows(keys, input, order), "the keys", types, n);
    }
  }

  /// These kernels read both Views as unsigned integers, between the caller's own loads and stores.
  template <class Key, class Value>
  void by_number(const char* types) {
    for (const std::size_t n : sizes_) {
      const std::vector<Key> input = random_items<Key>(n, random_);
      const std::vector<Value> payload = random_items<Value>(n, random_);
      const std::vector<std::uint32_t> order = stable_order(input, std::less<Key>());
      std::vector<Key> keys = input;
      std::vector<Value> values = payload;
      sort_by_key(context_, view_of(keys), view_of(values));
      expect(follows(keys, input, order) && follows(values, payload, order), "the rows", types, n);

      std::vector<long long> indices(order.begin(), order.end());
      values = payload;
      permute(context_, view_of(indices), view_of(values));
      context_.wait();
      expect(follows(values, payload, order), "the permuted values", types, n);
    }
  }

 private:
  void expect(bool holds, const char* what, const char* types, std::size_t n) {
    tally_.expect(holds, what, " of ", n, " ", types, " on ", Exec::name());
  }

  Tally& tally_;
  std::vector<std::size_t> sizes_;
  std::mt19937 random_{5};  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  Context<Exec> context_;
};

/// The shapes that take the most different paths.
template <class Exec>
void sort_a_few(Sorts<Exec>& sorts) {
  sorts.template by_comparator<Tagged, double>("Tagged, double");
  sorts.template by_comparator<Row, Row>("Row, Row");
  sorts.template by_comparator<Vertex, void>("Vertex");
  sorts.template by_number<double, Hit>("double, Hit");
}

template <class Exec>
void sort_the_rest(Sorts<Exec>& sorts) {
  sorts.template by_comparator<Colour, short>("Colour, short");
  sorts.template by_comparator<Hit, float>("Hit, float");
  sorts.template by_comparator<Tagged, Vertex>("Tagged, Vertex");
  sorts.template by_comparator<Row, void>("Row");
  sorts.template by_comparator<Cell, char>("Cell, char");
  sorts.template by_comparator<Particle, Colour>("Particle, Colour");
  sorts.template by_number<float, float>("float, float");
  sorts.template by_number<long long, Row>("long long, Row");
  sorts.template by_number<short, Colour>("short, Colour");
}

}  // namespace
}  // namespace tessel::test

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  tessel::test::Tally tally;
  // A leaf, merges in scratch, a split by one thread, and one by all.
  tessel::test::Sorts<Kokkos::DefaultHostExecutionSpace> on_host(tally, {4, 10, 100, 6001, 300000});
  sort_a_few(on_host);
  sort_the_rest(on_host);
#ifdef TESSEL_AND_REFERENCE
  tessel::test::Sorts<tessel::Reference> on_reference(tally, {100, 12001});
  sort_a_few(on_reference);
#endif
  return tally.exit_status();
}
