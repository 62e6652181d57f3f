// RowErrors on a CPU, for the usual arrays. It finds the sums of a batch of rows first, and then their errors in
// vectors.
#include <tessel/detail/sparse/row_errors.hpp>

#include "backend/fma_target.hpp"

namespace tessel::detail::sparse {
namespace {

constexpr int batch = 128;

template <bool Componentwise, class T>
void measure_batch(const RowErrors<T> step, i64 first, int count, u64 (&maxima)[measures]) {
  const auto* const columns = static_cast<const int*>(step.rows.columns.data);
  const T* const values = step.rows.values.data;
  const T* const x = step.x.data;
  const T* const b = step.b.data + first;
  T unwanted[batch];
  T* const r = Componentwise ? step.residual.data + first : unwanted;
  i64 starts[batch + 1];
  double sizes[batch];
  double roots[batch];
  step.rows.starts.read(first, count + 1, starts);
  for (int i = 0; i < count; ++i) {
    T product = 0;
    double size = modulus(b[i]);
    for (i64 k = starts[i]; k < starts[i + 1]; ++k) {
      const T term = values[k] * x[columns[k]];
      product += term;
      size += sizeof(T) == sizeof size ? modulus(term) : modulus(values[k]) * modulus(x[columns[k]]);
    }
    r[i] = b[i] - product;
    if constexpr (Componentwise) {
      sizes[i] = size;
      roots[i] = std::sqrt(std::fabs(static_cast<double>(starts[i + 1] - starts[i] + 1)));
    }
  }
  u64 own[measures] = {};
  for (int i = 0; i < count; ++i) {
    raise_to(own[x_norm], modulus(x[first + i]));
    raise_to(own[b_norm], modulus(b[i]));
    raise_to(own[residual_norm], modulus(r[i]));
    if constexpr (Componentwise) {
      const double error = step.error_of(modulus(r[i]), sizes[i]);
      raise_to(own[componentwise], error);
      raise_to(own[per_root_of_terms], error / roots[i]);
    }
  }
  for (int which = 0; which < measures; ++which) {
    maxima[which] = max(maxima[which], own[which]);
  }
}

}  // namespace

template <class T>
void RowErrors<T>::measure_on_cpu(const Share& share, u64 (&maxima)[measures]) const {
  simd::with_widest_vectors([&] {
    for (i64 first = share.begin, end = share.begin + share.size; first < end; first += batch) {
      const auto count = static_cast<int>(min<i64>(batch, end - first));
      residual.data != nullptr ? measure_batch<true>(*this, first, count, maxima)
                               : measure_batch<false>(*this, first, count, maxima);
    }
  });
}

template void RowErrors<float>::measure_on_cpu(const Share&, u64 (&)[measures]) const;
template void RowErrors<double>::measure_on_cpu(const Share&, u64 (&)[measures]) const;

}  // namespace tessel::detail::sparse
