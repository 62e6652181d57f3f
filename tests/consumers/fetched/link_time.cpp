// Under link-time optimisation, compiled functions keep the bits of the inline ones. Inlined here, their products would
// be fused.
#include <iostream>
#include <tessel/math.hpp>

int main() {
  namespace math = tessel::detail::math;
  int wrong = 0;
  for (int i = 1; i < 100000; ++i) {
    const float angle = static_cast<float>(i) / 1024;
    const double x = angle;
    const auto found = tessel::sincos(angle);
    const auto expected = math::portable_sincos(angle);
    wrong += found.sin != expected.sin || found.cos != expected.cos || tessel::pow(x, 1.4) != math::portable_pow(x, 1.4)
                 ? 1
                 : 0;
  }
  std::cout << wrong << " results differ\n";
  return wrong == 0 ? 0 : 1;
}
