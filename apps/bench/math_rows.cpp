// What users call in their own kernels: the portable functions, Random's distributions, and strict arithmetic.
#include <Kokkos_Random.hpp>
#include <cmath>
#include <tessel/math.hpp>

#include "bench/plain_formula.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {

enum class Function { log, exp, sincos, pow, atan2, cbrt, log10, log1p, expm1, tanh, erf };

template <class Real>
KOKKOS_FUNCTION Real sine_plus_cosine(Real x) {
  const auto both = tessel::sincos(x);
  return both.sin + both.cos;
}

/// The platform's functions are the C library's on the host, and CUDA's or HIP's on a GPU. Kokkos's call the same.
template <Function F, bool Portable, class Real>
KOKKOS_FUNCTION Real function_of(Real fraction) {
  const Real x =
      F == Function::log || F == Function::pow || F == Function::log10 ? 100 * fraction + 1 : 6 * fraction - 3;
  const Real y = 5 - 9 * fraction;
  switch (F) {
    case Function::log:
      return Portable ? tessel::log(x) : std::log(x);
    case Function::exp:
      return Portable ? tessel::exp(x) : std::exp(x);
    case Function::sincos:
      return Portable ? sine_plus_cosine(x) : std::sin(x) + std::cos(x);
    case Function::pow:
      return Portable ? tessel::pow(x, y) : std::pow(x, y);
    case Function::atan2:
      return Portable ? tessel::atan2(x, y) : std::atan2(x, y);
    case Function::cbrt:
      return Portable ? tessel::cbrt(x) : std::cbrt(x);
    case Function::log10:
      return Portable ? tessel::log10(x) : std::log10(x);
    case Function::log1p:
      return Portable ? tessel::log1p(fraction) : std::log1p(fraction);
    case Function::expm1:
      return Portable ? tessel::expm1(x) : std::expm1(x);
    case Function::tanh:
      return Portable ? tessel::tanh(x) : std::tanh(x);
    default:
      return Portable ? tessel::erf(x) : std::erf(x);
  }
}

/// One result for each of some uniform fractions.
template <class Exec, class Real>
struct MapWork {
  app::Vector<Real, Exec> fractions;
  app::Vector<Real, Exec> results;

  explicit MapWork(std::size_t count) : fractions("fractions", count), results("results", count) {}

  void prepare(std::uint64_t seed) {
    FillUniform<Exec, Real>{fractions, seed, false}.run();
    Kokkos::deep_copy(results, -9);
  }

  /// The tolerance allows for an argument that only one of the two has fused.
  template <class Expected>
  [[nodiscard]] bool agrees_with(const Expected& function) const {
    const auto given = fractions;
    const auto found = results;
    return holds_for_all<Exec>(
        found.size(), KOKKOS_LAMBDA(std::int64_t i) {
          const Real expected = function(given(i));
          return std::abs(found(i) - expected) <= (1 + std::abs(expected)) * (sizeof(Real) == 4 ? 1e-3 : 1e-11);
        });
  }
};

template <class Exec, Function F, class Real>
struct FunctionWork : MapWork<Exec, Real> {
  using MapWork<Exec, Real>::MapWork;

  struct Platforms {
    KOKKOS_FUNCTION Real operator()(Real fraction) const { return function_of<F, false>(fraction); }
  };

  [[nodiscard]] bool verify() const { return this->agrees_with(Platforms()); }

  template <bool Portable>
  void apply() const {
    const auto from = this->fractions;
    const auto to = this->results;
    Kokkos::parallel_for(
        "function", Range<Exec>(0, to.size()),
        KOKKOS_LAMBDA(std::int64_t i) { to(i) = function_of<F, Portable>(from(i)); });
  }

  std::vector<Contender> contenders() {
    return {{"Tessel", [this] { apply<true>(); }}, {"the platform's", [this] { apply<false>(); }, 0.9}};
  }
};

template <class Exec>
struct StrictWork : MapWork<Exec, double> {
  using MapWork<Exec, double>::MapWork;

  struct Formula {
    KOKKOS_FUNCTION double operator()(double x) const { return plain_formula<false>(x); }
  };

  [[nodiscard]] bool verify() const { return this->agrees_with(Formula()); }

  std::vector<Contender> contenders() {
    return {{"Tessel", [this] { apply_strictly<Exec>(this->fractions, this->results); }},
            {"the default flags", [this] { apply_plain_formula<false, Exec>(this->fractions, this->results); }}};
  }
};

// A distribution has the mean of its squares, four values from a Random, and one from a generator of Kokkos's pool.

struct UniformFloats {
  using Value = float;
  static constexpr double mean_square = 1.0 / 3;

  KOKKOS_FUNCTION static Kokkos::Array<float, 4> four(Random& random) { return random.uniforms<float, 4>(); }
  template <class Generator>
  KOKKOS_FUNCTION static float one(Generator& generator) {
    return generator.frand();
  }
};

struct Normals {
  using Value = double;
  static constexpr double mean_square = 1;

  KOKKOS_FUNCTION static Kokkos::Array<double, 4> four(Random& random) { return random.normals<double, 4>(); }
  template <class Generator>
  KOKKOS_FUNCTION static double one(Generator& generator) {
    return generator.normal();
  }
};

struct Exponentials {
  using Value = double;
  static constexpr double mean_square = 2;

  KOKKOS_FUNCTION static Kokkos::Array<double, 4> four(Random& random) {
    return {{random.exponential(), random.exponential(), random.exponential(), random.exponential()}};
  }
  template <class Generator>
  KOKKOS_FUNCTION static double one(Generator& generator) {
    return -std::log(generator.drand());  // its words are never 0
  }
};

struct PoissonCounts {
  using Value = std::int64_t;
  static constexpr double mean = 4;
  static constexpr double mean_square = mean * (mean + 1);

  KOKKOS_FUNCTION static Kokkos::Array<Value, 4> four(Random& random) {
    return {{random.poisson(mean), random.poisson(mean), random.poisson(mean), random.poisson(mean)}};
  }
  /// Kokkos has none, so this is the usual product of uniforms.
  template <class Generator>
  KOKKOS_FUNCTION static Value one(Generator& generator) {
    Value count = -1;
    for (double product = std::exp(+mean); product > 1; ++count) {
      product *= generator.drand();
    }
    return count;
  }
};

template <class Exec, class Distribution>
class DrawWork {
  /// Each thread's. They share the cost of taking a generator from the pool.
  static constexpr int draws = 8;

 public:
  explicit DrawWork(std::size_t count) : values_("values", (count + draws - 1) / draws * draws), pool_(1) {}

  void prepare(std::uint64_t seed) {
    seed_ = seed;
    Kokkos::deep_copy(values_, 0);
  }

  /// The tolerance is many standard errors.
  [[nodiscard]] bool verify() const {
    const auto values = values_;
    double sum = 0;
    Kokkos::parallel_reduce(
        "squares", Range<Exec>(0, values.size()),
        KOKKOS_LAMBDA(std::int64_t i, double& partial) { partial += static_cast<double>(values(i) * values(i)); }, sum);
    const auto count = static_cast<double>(values_.size());
    return std::abs(sum / count / Distribution::mean_square - 1) < 15 / std::sqrt(count);
  }

  /// Where a thread's draw goes: beside the next thread's on a GPU, and beside its own on a CPU.
  KOKKOS_FUNCTION static std::int64_t place(std::int64_t thread, int draw, std::int64_t threads) {
    return is_gpu<Exec> ? draw * threads + thread : thread * draws + draw;
  }

  void draw_from_random() const {
    const auto values = values_;
    const std::uint64_t seed = seed_;
    const std::int64_t threads = values.size() / draws;
    Kokkos::parallel_for(
        "draws", Range<Exec>(0, threads), KOKKOS_LAMBDA(std::int64_t i) {
          Random random(seed, i);
          for (int first = 0; first < draws; first += 4) {
            const auto four = Distribution::four(random);
            for (int draw = 0; draw < 4; ++draw) {
              values(place(i, first + draw, threads)) = four[draw];
            }
          }
        });
  }

  void draw_from_pool() const {
    const auto values = values_;
    const auto pool = pool_;
    const std::int64_t threads = values.size() / draws;
    Kokkos::parallel_for(
        "pool draws", Range<Exec>(0, threads), KOKKOS_LAMBDA(std::int64_t i) {
          auto generator = pool.get_state();
          for (int draw = 0; draw < draws; ++draw) {
            values(place(i, draw, threads)) = Distribution::one(generator);
          }
          pool.free_state(generator);
        });
  }

  std::vector<Contender> contenders() {
    return {{"Tessel", [this] { draw_from_random(); }}, {"Kokkos's random pool", [this] { draw_from_pool(); }, 0.9}};
  }

 private:
  app::Vector<typename Distribution::Value, Exec> values_;
  Kokkos::Random_XorShift64_Pool<Exec> pool_;
  std::uint64_t seed_ = 0;
};

template <class Exec>
struct MathRows {
  Plan& plan;
  std::size_t count = plan.scaled(is_gpu<Exec> ? 26 : 22);

  template <class Work>
  void add(const std::string& before, const char* after) {
    FamilyRows<Exec>{plan, "math"}.template add<Work>(before + Plan::describe(count) + after, count, count);
  }

  template <Function F>
  void add_function(const std::string& name) {
    add<FunctionWork<Exec, F, float>>(name + " of ", " floats");
    add<FunctionWork<Exec, F, double>>(name + " of ", " doubles");
  }

  void add_all() {
    add_function<Function::log>("log");
    add_function<Function::exp>("exp");
    add_function<Function::sincos>("sincos");
    add_function<Function::pow>("pow");
    add_function<Function::atan2>("atan2");
    add_function<Function::cbrt>("cbrt");
    add_function<Function::log10>("log10");
    add_function<Function::log1p>("log1p");
    add_function<Function::expm1>("expm1");
    add_function<Function::tanh>("tanh");
    add_function<Function::erf>("erf");
    add<DrawWork<Exec, UniformFloats>>("", " uniform floats, four at a time");
    add<DrawWork<Exec, Normals>>("", " normal doubles, four at a time");
    add<DrawWork<Exec, Exponentials>>("", " exponential doubles");
    add<DrawWork<Exec, PoissonCounts>>("", " Poisson counts of mean 4");
    add<StrictWork<Exec>>("A polynomial of ", " doubles, under strict_fp");
  }
};

void add_math_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) { MathRows<decltype(exec)>{plan}.add_all(); });
}

}  // namespace tessel::bench
