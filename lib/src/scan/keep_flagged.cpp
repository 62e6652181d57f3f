// Selection in place on a CPU. A thread copies the chosen rows of a chunk to its scratch before it tells the next where
// they end, so no thread overwrites what another has yet to read.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <tessel/detail/scan/compact_cpu.hpp>

namespace tessel::detail::scan {
namespace {

constexpr i64 alignment = sizeof(permute::Word128);

i64 staged_bytes(const permute::Slab& slab, i64 rows) {
  return ceil_div(rows * slab.row_bytes(), alignment) * alignment;
}

/// `order` counts from 0.
void copy_back(const permute::Slab& slab, const permute::WordGrid& staged, const i64* order, i64 count, i64 first) {
  if (slab.by_rows() && slab.to.row_stride == slab.row_bytes() && slab.to.col_stride == slab.word_bytes) {
    std::memcpy(&slab.to.at<char>(first, 0), staged.data, count * slab.row_bytes());
    return;
  }
  if (slab.by_rows() || slab.to.row_stride != slab.word_bytes) {
    const permute::Slab back{staged, slab.to, slab.cols, slab.word_bytes};
    permute::cpu_move_rows(&back, 1, order, count, first);
    return;
  }
  for (i64 j = 0; j < slab.cols; ++j) {
    std::memcpy(&slab.to.at<char>(first, j), &staged.at<char>(0, j), count * slab.word_bytes);
  }
}

}  // namespace

i64 cpu_keep_flagged(const CpuTeams& teams, const u8* flags, i64 n, const permute::Slabs& slabs) {
  i64 row_bytes = 1;
  for (const permute::Slab& slab : slabs) {
    row_bytes += slab.row_bytes();
  }
  const i64 rows = std::clamp<i64>(tuning::cpu::staged_bytes / row_bytes / 2 * 2, 2, tuning::cpu::chunk_rows);
  const i64 scratch_bytes = rows * (i64{sizeof(i64)} + row_bytes) + static_cast<i64>(slabs.size()) * alignment;
  CpuChain<i64> chain(0);
  teams.share("tessel::compact::in_place", ceil_div(n, rows), scratch_bytes, [&](i64 chunk, void* scratch) {
    auto* const list = static_cast<i64*>(scratch);
    const auto for_each_slab = [&](const auto& visit) {
      char* memory = reinterpret_cast<char*>(list + rows);
      for (const permute::Slab& slab : slabs) {
        visit(slab, slab.packed_at(memory, rows));
        memory += staged_bytes(slab, rows);
      }
    };
    const i64 end = min(n, (chunk + 1) * rows);
    const int count = list_chunk(
        chunk * rows, end, [flags](i64 i) { return flags[i] != 0; }, list);
    for_each_slab([&](const permute::Slab& slab, const permute::WordGrid& staged) {
      const permute::Slab out{slab.from, staged, slab.cols, slab.word_bytes};
      permute::cpu_move_rows(&out, 1, list, count, 0);
    });
    const i64 before = chain.pass(chunk, [count](i64 kept) { return kept + count; });
    if (before + count < end) {  // or no row so far has moved
      std::iota(list, list + count, 0);
      for_each_slab([&](const permute::Slab& slab, const permute::WordGrid& staged) {
        copy_back(slab, staged, list, count, before);
      });
    }
  });
  return chain.total();
}

}  // namespace tessel::detail::scan
