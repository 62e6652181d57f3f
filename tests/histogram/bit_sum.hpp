// What exact sums are checked against, and weights for them.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

namespace tessel::test {

/// An exact sum with a counter for each bit. The C library rounds it, from hexadecimal.
class BitSum {
 public:
  void add(double x) {
    int exponent = 0;
    auto digits = static_cast<std::int64_t>(std::ldexp(std::frexp(std::abs(x), &exponent), 53));
    for (int bit = exponent - 53 + lowest; digits != 0; digits >>= 1, ++bit) {
      bits_[bit] += (digits & 1) * (x < 0 ? -1 : 1);
    }
  }

  template <class Real>
  [[nodiscard]] Real rounded() const {
    std::string text = hexadecimal(1);
    if (text.empty()) {
      text.append(1, '-').append(hexadecimal(-1));
    }
    return static_cast<Real>(sizeof(Real) == 4 ? std::strtof(text.c_str(), nullptr)
                                               : std::strtod(text.c_str(), nullptr));
  }

 private:
  static constexpr int lowest = 1128;

  /// Empty if the sum times `sign` is negative.
  [[nodiscard]] std::string hexadecimal(int sign) const {
    std::string text;
    std::int64_t carry = 0;
    for (std::size_t bit = 0; bit < bits_.size(); bit += 4) {
      carry += sign * (bits_[bit] + 2 * bits_[bit + 1] + 4 * bits_[bit + 2] + 8 * bits_[bit + 3]);
      text += "0123456789abcdef"[carry & 15];
      carry >>= 4;
    }
    return carry < 0 ? "" : "0x" + std::string(text.rbegin(), text.rend()) + "p-" + std::to_string(lowest);
  }

  std::vector<std::int64_t> bits_ = std::vector<std::int64_t>(2240);
};

/// Of either sign, with exponents from `least` on, over `spread` binades.
inline std::vector<double> weights_of(std::size_t n, int least, int spread) {
  std::mt19937_64 random(n + spread);
  std::vector<double> weights(n);
  for (double& weight : weights) {
    weight = std::ldexp(static_cast<double>(static_cast<std::int64_t>(random()) >> 10),
                        least + static_cast<int>(random() % spread) - 53);
  }
  return weights;
}

}  // namespace tessel::test
