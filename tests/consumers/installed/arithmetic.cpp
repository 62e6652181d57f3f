// Links Tessel::strict_fp and no Kokkos. It exits 0 if a product is rounded before it is added, sums keep their order,
// and subnormal numbers are kept.
int main() {
  const volatile double step = 0x1p-30;
  const volatile double least_normal = 0x1p-1022;
  const volatile double subnormal = least_normal / 4;
  const double a = 1 + step;
  const double b = 1 - step;
  const bool rounds = a * b - 1 == 0;  // fused, it is -2^-60
  const bool keeps_order = (a + 0x1p60) - 0x1p60 == 0;
  return rounds && keeps_order && subnormal * 0x1p1000 == 0x1p-24 ? 0 : 1;
}
