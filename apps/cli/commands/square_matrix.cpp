#include "cli/commands/square_matrix.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

namespace tessel::cli {
namespace {

using Complex = std::complex<double>;

int exponent_at(const std::vector<int>& exponents, std::size_t i) { return exponents.empty() ? 0 : exponents[i]; }

template <class Real>
std::complex<Real> times_power_of_two(std::complex<Real> z, int exponent) {
  return exponent == 0 ? z : std::complex<Real>(std::ldexp(z.real(), exponent), std::ldexp(z.imag(), exponent));
}

template <class Real>
Real modulus_of(std::complex<Real> z) {
  return z.imag() == 0 ? std::abs(z.real()) : std::abs(z);
}

}  // namespace

SquareMatrix::SquareMatrix(std::size_t n, Numbers entries, std::optional<std::vector<std::size_t>> positions)
    : n_(n), entries_(std::move(entries)), positions_(std::move(positions)) {}

template <class Visit>
void SquareMatrix::for_each(const Visit& visit) const {
  std::size_t row = 0;
  for (std::size_t i = 0; i < entries_.real.size(); ++i) {
    const std::size_t position = positions_ ? (*positions_)[i] : i;
    row = position < (row + 1) * n_ ? row : position / n_;
    visit(row, position - row * n_, entries_[i]);
  }
}

Numbers SquareMatrix::row_sums() const {
  Numbers sums{std::vector<double>(n_), {}};
  if (is_complex()) {
    sums.imaginary.emplace(n_);
  }
  for_each([&](std::size_t row, std::size_t /*column*/, Complex entry) {
    sums.real[row] += entry.real();
    if (sums.imaginary) {
      (*sums.imaginary)[row] += entry.imag();
    }
  });
  return sums;
}

StoredMatrix SquareMatrix::form(bool complex) const {
  StoredMatrix form{n_, complex};
  for_each([&](std::size_t row, std::size_t column, Complex entry) {
    if (entry != 0.0) {
      const int below = static_cast<int>(row) - static_cast<int>(column);
      form.lower_width = std::max(form.lower_width, below);
      form.upper_width = std::max(form.upper_width, -below);
    }
  });
  if (n_ > 2 && std::max(form.lower_width, form.upper_width) <= 1) {
    form.form = Form::tridiagonal;
  } else if (std::size_t{2} * form.lower_width + form.upper_width < n_ / 2) {
    form.form = Form::banded;
  }
  return form;
}

StoredMatrix SquareMatrix::stored(StoredMatrix form, const Scaling& scaling, bool transposed) const {
  if (transposed) {
    std::swap(form.lower_width, form.upper_width);
  }
  const std::size_t parts = form.complex ? 2 : 1;
  const std::size_t rows = form.stored_rows();
  form.parts.resize(rows * n_ * parts);
  for_each([&](std::size_t row, std::size_t column, Complex entry) {
    entry = times_power_of_two(entry, exponent_at(scaling.rows, row) + exponent_at(scaling.columns, column));
    if (transposed) {
      std::swap(row, column);
    }
    if (form.form == Form::tridiagonal) {
      std::swap(row, column);  // a diagonal is indexed by the row
      row = 1 + row - column;
    } else if (form.form == Form::banded) {
      row = row + form.lower_width + form.upper_width - column;
    }
    if (row < rows) {  // a zero outside the band has no place
      form.parts[(row * n_ + column) * parts + parts - 1] = entry.imag();
      form.parts[(row * n_ + column) * parts] = entry.real();
    }
  });
  return form;
}

Scaling SquareMatrix::equilibration() const {
  const auto exponents = [&](const std::vector<int>& of_rows, bool by_column) {
    std::vector<int> least(n_, INT_MAX);
    for_each([&](std::size_t row, std::size_t column, Complex entry) {
      if (const double size = std::max(std::abs(entry.real()), std::abs(entry.imag()));
          size > 0 && std::isfinite(size)) {
        int& exponent = least[by_column ? column : row];
        exponent = std::min(exponent, -std::ilogb(size) - exponent_at(of_rows, row));
      }
    });
    std::replace(least.begin(), least.end(), INT_MAX, 0);
    return least;
  };
  Scaling scaling{exponents({}, /*by_column=*/false), {}};
  scaling.columns = exponents(scaling.rows, /*by_column=*/true);
  return scaling;
}

double SquareMatrix::one_norm(const Scaling& scaling) const {
  std::vector<double> sums(n_);
  for_each([&](std::size_t row, std::size_t column, Complex entry) {
    sums[column] +=
        modulus_of(times_power_of_two(entry, exponent_at(scaling.rows, row) + exponent_at(scaling.columns, column)));
  });
  return sums.empty() ? 0 : *std::max_element(sums.begin(), sums.end());
}

double SquareMatrix::backward_error(const Numbers& x, const Numbers& b, const Scaling& scaling) const {
  using Wide = long double;  // so that the residual's own rounding does not show
  using WideComplex = std::complex<Wide>;
  std::vector<Wide> row_norms(n_);
  for_each([&](std::size_t row, std::size_t column, Complex entry) {
    row_norms[row] +=
        modulus_of(times_power_of_two(entry, exponent_at(scaling.rows, row) + exponent_at(scaling.columns, column)));
  });
  const std::size_t sides = n_ > 0 ? b.real.size() / n_ : 0;
  std::vector<WideComplex> residual(n_);
  Wide worst = 0;
  for (std::size_t side = 0; side < sides; ++side) {
    for (std::size_t i = 0; i < n_; ++i) {
      residual[i] = b[i * sides + side];
    }
    for_each([&](std::size_t row, std::size_t column, Complex entry) {
      if (entry != 0.0) {
        residual[row] -= WideComplex(entry) * WideComplex(x[column * sides + side]);
      }
    });
    Wide residual_norm = 0;
    Wide a_norm = 0;
    Wide x_norm = 0;
    Wide b_norm = 0;
    for (std::size_t i = 0; i < n_; ++i) {
      const int of_row = exponent_at(scaling.rows, i);
      residual_norm = std::max(residual_norm, std::ldexp(modulus_of(residual[i]), of_row));
      a_norm = std::max(a_norm, row_norms[i]);
      x_norm = std::max(x_norm, std::ldexp(modulus_of<Wide>(x[i * sides + side]), -exponent_at(scaling.columns, i)));
      b_norm = std::max(b_norm, std::ldexp(modulus_of<Wide>(b[i * sides + side]), of_row));
    }
    worst = std::max(worst, residual_norm == 0 ? 0 : residual_norm / (a_norm * x_norm + b_norm));
  }
  return static_cast<double>(worst);
}

}  // namespace tessel::cli
