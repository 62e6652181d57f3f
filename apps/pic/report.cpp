#include "pic/report.hpp"

#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <stdexcept>

#include "pic/rates.hpp"

namespace pic {

constexpr const char* erase_line = "\033[K";

Report::Report(const Options& options, const char* space, int ranks, bool prints)
    : options_(options), prints_(prints), shows_progress_(prints && isatty(STDERR_FILENO) != 0) {
  const Plasma& plasma = options.plasma;
  if (prints) {
    std::printf("%s: %" PRId64 " particles in %d x %d cells, on %s, %d %s\n",
                plasma.kind == Case::landau ? "Landau damping" : "Two-stream instability", plasma.particles,
                plasma.cells, plasma.cells, space, ranks, ranks == 1 ? "rank" : "ranks");
    std::printf("%8s %8s %14s %14s %14s\n", "step", "time", "kinetic", "field", "total");
  }
}

// On standard error, because mpiexec makes standard output a terminal even if it goes to a file.
void Report::add_step(double wave) {
  wave_.push_back(wave);
  if (shows_progress_) {
    (void)std::fprintf(stderr, "%8d of %d\r%s", steps(), options_.steps, wants_energies() ? erase_line : "");
  }
}

bool Report::wants_energies() const {
  return steps() == 1 || steps() == options_.steps || steps() % (1 + (options_.steps - 1) / 10) == 0;
}

void Report::print_energies(double kinetic, double field) const {
  if (prints_) {
    std::printf("%8d %8.1f %14.8f %14.6e %14.8f\n", steps(), steps() * time_step, kinetic, field, kinetic + field);
    (void)std::fflush(stdout);
  }
}

void Report::print_rates(std::int64_t iterations) const {
  if (!prints_) {
    return;
  }
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start_;
  std::printf("a step took %.3f ms, with %.1f iterations of conjugate gradients\n", time.count() / steps(),
              static_cast<double>(iterations) / steps());
  const bool is_landau = options_.plasma.kind == Case::landau;
  const std::optional<Rates> rates = is_landau ? landau_rates(wave_) : two_stream_rates(wave_);
  if (!rates) {
    std::printf("no rate: that takes %d steps, and enough particles to keep the noise below the wave\n",
                is_landau ? 60 : 160);
  } else if (is_landau) {
    std::printf("damping rate %.4f, theory %.4f\n", rates->growth, landau_theory.growth);
    std::printf("frequency %.4f, theory %.4f\n", rates->frequency, landau_theory.frequency);
  } else {
    std::printf("growth rate %.4f, theory %.4f\n", rates->growth, two_stream_theory.growth);
  }
}

void Report::print_digest(std::uint64_t digest) const {
  if (prints_) {
    std::printf("digest %016" PRIx64 "\n", digest);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::runtime_error("cannot write the standard output");
    }
  }
}

}  // namespace pic
