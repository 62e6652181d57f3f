// Scans and selection.
#include <tessel/compact.hpp>
#include <tessel/scan.hpp>

#include "bench/baselines.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {

/// One term in 32 is 1 and the others are 0, so that even sums of floats are exact in any order.
template <class Exec, class T, bool Inclusive = false>
class ScanWork {
 public:
  ScanWork(std::size_t n, double target) : in_("in", n), out_("out", n), target_(target) {}

  void prepare(std::uint64_t seed) const {
    const auto in = in_;
    Kokkos::parallel_for(
        "terms", Range<Exec>(0, in.size()),
        KOKKOS_LAMBDA(std::int64_t i) { in(i) = random_word(seed, i) % 32 == 0 ? 1 : 0; });
    Kokkos::deep_copy(out_, -1);
  }

  [[nodiscard]] bool verify() const {
    const auto in = in_;
    const auto out = out_;
    return holds_for_all<Exec>(
        in.size(), KOKKOS_LAMBDA(std::int64_t i) {
          return out(i) == (i > 0 ? out(i - 1) + in(Inclusive ? i : i - 1) : (Inclusive ? in(0) : 0));
        });
  }

  void scan_with_kokkos() const {
    const auto in = in_;
    const auto out = out_;
    Kokkos::parallel_scan(
        "scan", Range<Exec>(0, in.size()), KOKKOS_LAMBDA(std::int64_t i, T & sum, bool is_final) {
          const T before = sum;
          sum += in(i);
          if (is_final) {
            out(i) = Inclusive ? sum : before;
          }
        });
  }

  std::vector<Contender> contenders() {
    std::vector<Contender> all{
        {"Tessel", [this] { Inclusive ? inclusive_scan(context_, in_, out_) : exclusive_scan(context_, in_, out_); }}};
    if constexpr (has_cub && is_gpu<Exec>) {
      all.push_back({"CUB scan", cub_scan<T>(in_.data(), out_.data(), in_.size(), Inclusive), target_});
    }
    all.push_back({"parallel_scan", [this] { scan_with_kokkos(); }, 1});
    return all;
  }

 private:
  Context<Exec> context_;
  app::Vector<T, Exec> in_;
  app::Vector<T, Exec> out_;
  double target_;
};

enum class Selected { values, indices, in_place };

/// Selects the uniform doubles that are below a half.
template <class Exec>
class SelectionWork {
 public:
  SelectionWork(std::size_t n, Selected what, double target)
      : in_("in", n),
        out_("out", what == Selected::indices ? 0 : n),
        indices_("indices", what == Selected::indices ? n : 0),
        count_("count"),
        what_(what),
        target_(target) {}

  struct Below {
    app::Vector<double, Exec> values;
    bool wanted;

    KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t i) const { return (values(i) < 0.5) == wanted; }
  };

  void prepare(std::uint64_t seed) const {
    FillUniform<Exec, double>{in_, seed, false}.run();
    what_ == Selected::in_place ? Kokkos::deep_copy(out_, in_) : Kokkos::deep_copy(out_, 1);
    Kokkos::deep_copy(indices_, -1);
    Kokkos::deep_copy(count_, -1);
  }

  [[nodiscard]] bool verify() const {
    const auto in = in_;
    const auto out = out_;
    const auto indices = indices_;
    const auto count = count_;
    const Kokkos::View<int, typename Exec::memory_space> wrong("wrong");
    Kokkos::parallel_scan(
        "verify", Range<Exec>(0, in.size()), KOKKOS_LAMBDA(std::int64_t i, int& place, bool is_final) {
          const bool chosen = in(i) < 0.5;
          const bool is_misplaced = is_final && chosen && (out.size() > 0 ? out(place) != in(i) : indices(place) != i);
          place += chosen ? 1 : 0;
          if (is_misplaced || (is_final && i + 1 == static_cast<std::int64_t>(in.size()) && count() != place)) {
            wrong() = 1;
          }
        });
    return holds_for_all<Exec>(
        1, KOKKOS_LAMBDA(std::int64_t) { return wrong() == 0; });
  }

  void select() const {
    if (what_ == Selected::values) {
      copy_if(context_, Below{in_, true}, in_, out_, count_);
    } else if (what_ == Selected::indices) {
      find_all(context_, in_.size(), Below{in_, true}, indices_, count_);
    } else {
      remove_if(context_, Below{out_, false}, out_, count_);
    }
  }

  /// As Kokkos's own copy_if does it. Its remove_if selects into a buffer, and copies that back.
  void select_with_kokkos() const {
    const auto in = what_ == Selected::in_place ? out_ : in_;
    const auto out = what_ == Selected::in_place ? buffer_ : out_;
    const auto indices = indices_;
    int count = 0;
    Kokkos::parallel_scan(
        "select", Range<Exec>(0, in.size()),
        KOKKOS_LAMBDA(std::int64_t i, int& place, bool is_final) {
          if (in(i) < 0.5) {
            if (is_final) {
              out.size() > 0 ? void(out(place) = in(i)) : void(indices(place) = static_cast<int>(i));
            }
            ++place;
          }
        },
        count);
    Kokkos::deep_copy(count_, count);
    Kokkos::parallel_for(
        "return", Range<Exec>(0, what_ == Selected::in_place ? count : 0),
        KOKKOS_LAMBDA(std::int64_t i) { in(i) = out(i); });
  }

  std::vector<Contender> contenders() {
    std::vector<Contender> all{{"Tessel", [this] { select(); }}};
    if constexpr (has_cub && is_gpu<Exec>) {
      const double* const in = what_ == Selected::in_place ? out_.data() : in_.data();
      all.push_back({"CUB select",
                     what_ == Selected::indices ? cub_find_below(in, indices_.data(), in_.size(), 0.5, count_.data())
                                                : cub_select_below(in, out_.data(), in_.size(), 0.5, count_.data()),
                     target_});
    }
    buffer_ = app::Vector<double, Exec>("buffer", what_ == Selected::in_place ? in_.size() : 0);
    all.push_back({"parallel_scan", [this] { select_with_kokkos(); }, 1});
    return all;
  }

 private:
  Context<Exec> context_;
  app::Vector<double, Exec> in_;
  app::Vector<double, Exec> out_;
  app::Vector<double, Exec> buffer_;
  app::Vector<int, Exec> indices_;
  Kokkos::View<int, typename Exec::memory_space> count_;
  Selected what_;
  double target_;
};

void add_scan_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const FamilyRows<Exec> rows{plan, "scan"};
    const std::size_t n = plan.scaled(is_gpu<Exec> ? 28 : 22);
    const std::string size = Plan::describe(n);
    rows.template add<ScanWork<Exec, int>>("Scan of " + size + " i32", n, n, 1.0);
    rows.template add<ScanWork<Exec, float, true>>("Inclusive scan of " + size + " floats", n, n, 0.9);
    rows.template add<ScanWork<Exec, double>>("Scan of " + size + " doubles", n, n, 0.95);
    const std::string half = " of half of " + size + " doubles";
    rows.template add<SelectionWork<Exec>>("copy_if" + half, n, n, Selected::values, 1.0);
    rows.template add<SelectionWork<Exec>>("find_all" + half, n, n, Selected::indices, 0.9);
    rows.template add<SelectionWork<Exec>>("remove_if" + half, n, n, Selected::in_place, 0.9);
  });
}

}  // namespace tessel::bench
