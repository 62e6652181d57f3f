// Makes a KokkosSparse::CrsMatrix from entries on the host, for the programs and the tests.
#pragma once

#include <KokkosSparse_CrsMatrix.hpp>
#include <utility>
#include <vector>

#include "common/transfer.hpp"

namespace tessel::app {

template <class T, class Exec>
using Crs = KokkosSparse::CrsMatrix<T, int, Kokkos::Device<Exec, typename Exec::memory_space>, void, int>;

/// For each row, its columns and values.
template <class T>
using RowEntries = std::vector<std::vector<std::pair<int, T>>>;

template <class Exec, class T>
Crs<T, Exec> make_crs(const RowEntries<T>& rows, int cols) {
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<T> values;
  for (const auto& row : rows) {
    for (const auto& [column, value] : row) {
      columns.push_back(column);
      values.push_back(value);
    }
    starts.push_back(static_cast<int>(columns.size()));
  }
  return Crs<T, Exec>("matrix", static_cast<int>(rows.size()), cols, values.size(), upload<Exec>(values),
                      upload<Exec>(starts), upload<Exec>(columns));
}

}  // namespace tessel::app
