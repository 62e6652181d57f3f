// The update c -= l u of a blocked LU: alone, or in the launch of a later panel, whose waiting it hides.
#pragma once

#include <tessel/lu/wide_exchange.hpp>
#include <tessel/lu/wide_panel.hpp>
#include <tessel/tile/launch_wide.hpp>
#include <tessel/tile/matrix_step.hpp>

namespace tessel::detail {

template <class T>
struct Update {
  using Step = MatrixStep<T>;

  i64 count = 0;
  Matrices<T> c = {};
  Matrices<const T> l = {};
  Matrices<const T> u = {};

  TESSEL_FUNCTION int tile_rows() const { return (c.rows + Step::rows - 1) / Step::rows; }
  TESSEL_FUNCTION int tile_cols() const { return (c.cols + Step::cols - 1) / Step::cols; }
  [[nodiscard]] i64 tiles() const { return count * tile_rows() * tile_cols(); }

  template <bool Mma, class Team>
  TESSEL_FUNCTION void run_tile(const Team& team, typename Step::Scratch& scratch, int number) const {
    constexpr int abreast = lu_tuning::tile_rows_abreast;
    const int system = number % static_cast<int>(count);
    const int tile = number / static_cast<int>(count);
    const int first_row = tile / tile_cols() / abreast * abreast;
    const int within = tile - first_row * tile_cols();
    const int height = smaller(abreast, tile_rows() - first_row);
    const int i = (first_row + within % height) * Step::rows;
    const int j = within / height * Step::cols;
    const int rows = smaller(int{Step::rows}, c.rows - i);
    const int cols = smaller(int{Step::cols}, c.cols - j);
    Step::template subtract_product<Mma>(team, scratch, c[system].block(i, j, rows, cols),
                                         l[system].block(i, 0, rows, l.cols), u[system].block(0, j, u.rows, cols));
  }
};

/// Rows [end, bottom) of `b` lose the product of their columns [first, end) of `a` and b's own rows [first, end).
template <class T>
Update<T> update_below(i64 count, const Matrices<const T>& a, const Matrices<T>& b, int first, int end, int bottom) {
  if (end >= bottom || b.cols == 0) {
    return {};
  }
  return {count, b.block(end, 0, bottom - end, b.cols), a.block(end, first, bottom - end, end - first),
          b.read_only().block(first, 0, end - first, b.cols)};
}

template <class T, bool Mma>
struct UpdateTiles {
  static constexpr int threads = MatrixStep<T>::threads;
  static constexpr int teams_per_sm = 1;
  using Scratch = typename MatrixStep<T>::Scratch;

  Update<T> update;
  const int* refusal;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (refusal == nullptr || *refusal == 0) {
      update.template run_tile<Mma>(team, scratch, team.index());
    }
  }
};

template <class Exec, class T>
void launch_update(const Exec& exec, const Update<T>& update, const int* refusal = nullptr) {
  with_tensor_cores<T>(exec, [&](auto mma) {
    launch_wide(exec, "tessel::lu::update", update.tiles(), UpdateTiles<T, decltype(mma)::value>{update, refusal});
  });
}

/// Numbers [begin, begin + count) of some work.
struct Portion {
  u32 begin = 0;
  u32 count = 0;

  /// Part `part` of `parts` nearly equal ones.
  static Portion of(i64 items, int part, int parts) {
    const i64 begin = items * part / parts;
    return {static_cast<u32>(begin), static_cast<u32>(items * (part + 1) / parts - begin)};
  }
};

/// What one block of columns leaves for the launches of the next block's panels, which do not depend on it: its
/// exchanges in the columns on its left, and its update of those far to the right.
template <class T>
struct Backlog {
  using Exchange = ExchangeRows<T, lu_tuning::panel_rows>;

  Exchange exchange = {};
  Update<T> update = {};
  Portion strips = {};
  Portion tiles = {};

  /// The same, for one of several launches.
  [[nodiscard]] Backlog portion(int part, int parts) const {
    return {exchange, update, Portion::of(exchange.strips(), part, parts), Portion::of(update.tiles(), part, parts)};
  }
  TESSEL_FUNCTION u32 items() const { return strips.count + tiles.count; }
};

/// The first teams share the panels, and must be launched together. The others, and those too when they are done, take
/// items of the backlog.
template <class T, bool Mma>
struct FactorTallPanels {
  static constexpr int threads = lu_tuning::panel_rows;
  static constexpr int teams_per_sm = 1;
  static_assert(threads == MatrixStep<T>::threads);
  using Part = PanelPart<T, threads, true>;

  struct Scratch {
    typename Part::Scratch panel;
    typename MatrixStep<T>::Scratch update;
    typename Backlog<T>::Exchange::Scratch moves;
    u32 ticket;
  };

  Panels<T> panels;
  PanelMail<T> mail;  // of the first panel
  Backlog<T> backlog;
  u64* ticket;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (const int system = team.index() / mail.teams; system < panels.job.count) {
      const PanelMail<T> own{mail.slots + system * mail.teams * mail.slots_per_team, mail.teams, mail.rounds_before};
      Part::factor(team, scratch.panel, panels, system, team.index() % mail.teams, own);
    }
    while (backlog.items() > 0) {
      if (team.rank() == 0) {
        scratch.ticket = static_cast<u32>(add_relaxed(ticket, u64{1}));
      }
      team.barrier();  // the ticket is drawn before it is read
      const u32 item = scratch.ticket;
      if (item >= backlog.items()) {
        return;
      }
      // Either way the team meets again before the next ticket is drawn.
      if (item < backlog.strips.count) {
        backlog.exchange.run_strip(team, scratch.moves, static_cast<int>(backlog.strips.begin + item));
      } else {
        backlog.update.template run_tile<Mma>(team, scratch.update,
                                              static_cast<int>(backlog.tiles.begin + item - backlog.strips.count));
      }
    }
  }
};

}  // namespace tessel::detail
