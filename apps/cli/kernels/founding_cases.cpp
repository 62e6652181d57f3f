// The five founding cases: small kernels that have failed elsewhere only sometimes, or only on one device.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <string_view>
#include <tessel/tessel.hpp>

#include "cli/kernels/kernels.hpp"
#include "common/spaces.hpp"
#include "common/transfer.hpp"
#include "examples/mandelbrot.hpp"

namespace tessel::cli {
namespace {

/// Times the calls of one case, and keeps a digest of their results.
class Recorder {
 public:
  template <class Call>
  void time(double units, const Call& call) {
    Kokkos::fence();
    const Kokkos::Timer timer;
    call();
    Kokkos::fence();
    rates_.push_back(units / timer.seconds());
  }

  template <class View>
  void record(const View& view) {
    const auto values = app::download(view);
    digests_.push_back(std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0])}));
  }

  /// The rate is the median call's, which leaves out the first call's set-up.
  CaseRun result(const char* work, const char* unit) {
    std::sort(rates_.begin(), rates_.end());
    return {work, unit, rates_[rates_.size() / 2], digests_};
  }

 private:
  std::vector<double> rates_;
  std::vector<std::uint64_t> digests_;
};

template <class Exec>
CaseRun tournaments(Context<Exec>& context) {
  constexpr int population = 100;
  std::vector<int> values(population);
  std::generate(values.begin(), values.end(), [value = 0]() mutable { return value += 10; });
  const auto fitness = app::upload<Exec>(values);
  const auto winners = app::uninitialized<Exec, int>(population);
  Recorder recorder;
  for (const int size : {1, 2, 3, 5, 8, 13, 100}) {
    for (const double greediness : {0.0, 0.25, 0.5, 0.75, 1.0}) {
      recorder.time(population, [&] { tournament_select(context, fitness, winners, {size, greediness}); });
      recorder.record(winners);
    }
  }
  return recorder.result("tournaments of size 1 to 100", "winners");
}

template <class Exec>
CaseRun tridiagonal_lu(Context<Exec>& context) {
  Recorder recorder;
  for (const std::size_t n : {4, 40, 40, 40, 40}) {
    std::vector<float> entries(n * n);
    Random random(n);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const bool in_band = i % n <= i / n + 1 && i / n <= i % n + 1;
      entries[i] = in_band ? random.uniform<float>() + 0.5F : 0;
    }
    const auto pivots = app::uninitialized<Exec, int>(n);
    const auto status = app::uninitialized<Exec, int>(1);
    for (const Pivoting pivoting : {Pivoting::partial, Pivoting::none}) {
      const auto a = app::upload<Exec>(entries);
      recorder.time(1, [&] { lu_factor(context, app::as_grid(a, n, n), pivots, app::as_scalar(status), {pivoting}); });
      recorder.record(a);
      recorder.record(pivots);
      recorder.record(status);
    }
  }
  return recorder.result("LU of 40 x 40 and 4 x 4", "factors");
}

template <class Exec>
CaseRun mandelbrot_tiles(Context<Exec>& context) {
  constexpr std::size_t side = 256;
  Recorder recorder;
  for (const int tile : {2, 4, 8, 16, 32}) {
    const auto pixels = app::upload<Exec>(std::vector<int>(side * side, -1));
    recorder.time(side * side, [&] {
      examples::mandelbrot(context, app::as_grid<Kokkos::LayoutRight>(pixels, side, side), tile, 256);
    });
    recorder.record(pixels);
  }
  return recorder.result("Mandelbrot, tiles of 2 to 32", "pixels");
}

template <class Exec>
CaseRun repeated_sorts(Context<Exec>& context) {
  constexpr int n = 18000;
  const auto keys = app::uninitialized<Exec, int>(n);
  Recorder recorder;
  for (int round = 0; round < (std::is_same_v<Exec, Reference> ? 8 : 4000); ++round) {
    Kokkos::parallel_for(
        "random keys", Kokkos::RangePolicy<Exec>(context.space(), 0, n),
        KOKKOS_LAMBDA(int i) { keys(i) = static_cast<int>(Random(1, i, round).bits()); });
    recorder.time(n, [&] { sort(context, keys); });
    recorder.record(keys);
  }
  return recorder.result("sorts of 18,000 ints in a row", "keys");
}

template <class Exec>
CaseRun image_histograms(Context<Exec>& context) {
  constexpr std::size_t side = 1024;
  // The second image has a photograph's smooth shading and grain.
  std::vector<std::uint16_t> shaded(side * side);
  for (std::size_t i = 0; i < shaded.size(); ++i) {
    shaded[i] = static_cast<std::uint16_t>(i / side * (i % side) / 17 + Random(2, i).below(2000));
  }
  Recorder recorder;
  for (const auto& image : {std::vector<std::uint16_t>(shaded.size(), 12345), shaded}) {
    const auto pixels = app::upload<Exec>(image);
    for (const int bins : {256, 1024, 4096, 65536}) {
      const auto counts = app::uninitialized<Exec, std::int64_t>(bins);
      recorder.time(side * side, [&] { histogram(context, pixels, UniformBins{bins, 0, 65536}, counts); });
      recorder.record(counts);
    }
  }
  return recorder.result("histograms, 256 bins and more", "pixels");
}

}  // namespace

CaseRun founding_case_on(const std::string& space, std::size_t number) {
  return app::on_space<CaseRun>(space, [&](const auto& exec) {
    using Exec = std::decay_t<decltype(exec)>;
    const std::array<CaseRun (*)(Context<Exec>&), founding_cases> cases{
        tournaments<Exec>, tridiagonal_lu<Exec>, mandelbrot_tiles<Exec>, repeated_sorts<Exec>, image_histograms<Exec>};
    Context<Exec> context(exec);
    return cases.at(number)(context);
  });
}

}  // namespace tessel::cli
