#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <utility>

#include "bench/row.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {
namespace {

using Device = Kokkos::DefaultExecutionSpace;

app::Vector<std::int64_t, Device>& flush_buffer() {
  static app::Vector<std::int64_t, Device> buffer;
  return buffer;
}

}  // namespace

std::size_t Plan::scaled(int log2_count) const {
  return std::max<std::size_t>(1, static_cast<std::size_t>(std::ldexp(scale, log2_count)));
}

std::string Plan::describe(std::size_t count) {
  return (count & (count - 1)) == 0 ? "2^" + std::to_string(std::ilogb(count)) : std::to_string(count);
}

void fence() { Kokkos::fence(); }

void flush_cache(const std::string& space) {
  if (!is_gpu<Device> || space != Device::name()) {
    return;
  }
  constexpr std::size_t words = std::size_t{1} << 25;  // 256 MiB
  if (flush_buffer().size() == 0) {
    flush_buffer() = app::Vector<std::int64_t, Device>("flush", words);
  }
  const auto buffer = flush_buffer();
  std::int64_t total = 0;
  Kokkos::parallel_reduce(
      "flush", Range<Device>(0, words), KOKKOS_LAMBDA(std::int64_t i, std::int64_t & sum) { sum += buffer(i); }, total);
}

std::set<std::string> calls_made_by(const std::function<void()>& run) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::set<std::string> calls;
  static int depth = 0;
  const tools::EventSet before = tools::get_callbacks();
  tools::set_push_region_callback([](const char* name) {
    if (depth++ == 0) {
      calls.insert(name);
    }
  });
  tools::set_pop_region_callback([] { --depth; });
  run();
  tools::set_callbacks(before);
  fence();
  return std::exchange(calls, {});
}

int with_kokkos(int& argc, char** argv, const std::function<int()>& body) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Kokkos::push_finalize_hook([] { flush_buffer() = {}; });
  return body();
}

}  // namespace tessel::bench
