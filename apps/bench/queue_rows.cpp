#include <cmath>

#include "bench/spaces.hpp"
#include "bench/tree_work.hpp"
#include "examples/mandelbrot.hpp"

namespace tessel::bench {

template <class Exec>
class MandelbrotWork {
  using Image = app::Grid<int, Exec, Kokkos::LayoutRight>;
  static constexpr int tile_size = 16;

 public:
  MandelbrotWork(std::size_t side, int iterations) : image_("image", side, side), iterations_(iterations) {
    draw_with_a_team_for_each_tile(1);
    expected_ = app::download(image_);
  }

  void prepare(std::uint64_t /*seed*/) { Kokkos::deep_copy(image_, -1); }
  [[nodiscard]] bool verify() const { return app::download(image_) == expected_; }

  void draw_with_a_team_for_each_tile(int pixels_per_thread) const {
    using Policy = Kokkos::TeamPolicy<Exec>;
    const Tiling tiling = tiling_of(image_, tile_size, tile_size);
    const examples::MandelbrotTile<Image> body{image_, iterations_};
    Kokkos::parallel_for(
        "mandelbrot",
        Policy(static_cast<int>(tiling.count()), is_gpu<Exec> ? tile_size * tile_size / pixels_per_thread : 1),
        KOKKOS_LAMBDA(const typename Policy::member_type& member) { body(member, tiling.tile(member.league_rank())); });
  }

  std::vector<Contender> contenders() {
    std::vector<Contender> all{
        {"Tessel", [this] { examples::mandelbrot(context_, image_, tile_size, iterations_); }},
        {"a team for each tile", [this] { draw_with_a_team_for_each_tile(1); }, is_gpu<Exec> ? 1.0 : 0}};
    if (is_gpu<Exec>) {
      all.push_back({"the same, half size", [this] { draw_with_a_team_for_each_tile(2); }});
    }
    return all;
  }

 private:
  Context<Exec> context_;
  Image image_;
  int iterations_;
  std::vector<int> expected_;
};

void add_queue_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const auto side = static_cast<std::size_t>(std::ceil((is_gpu<Exec> ? 8192 : 512) * std::sqrt(plan.scale)));
    const std::string work = "Mandelbrot " + std::to_string(side) + " x " + std::to_string(side) + ", 4096 iterations";
    const FamilyRows<Exec> rows{plan, "queue"};
    rows.template add<MandelbrotWork<Exec>>(work, side * side, side, 4096);
    const std::size_t nodes = plan.scaled(22);
    rows.template add<TreeWork<Exec>>("a lopsided tree of " + Plan::describe(nodes) + " small tasks", nodes, nodes);
  });
}

}  // namespace tessel::bench
