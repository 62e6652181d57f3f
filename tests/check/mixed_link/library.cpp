// Built twice: plainly, and with tessel_instrument.
#include "check/mixed_link/kernels.hpp"

void tessel::mixed::use_templates(const Ints& x) {
  racy_fill(Reference(), x);
  store(x.data(), 1);
}
