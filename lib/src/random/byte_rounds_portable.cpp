// byte_rounds.hpp for a build without Highway.
#include "random/byte_rounds.hpp"

namespace tessel::detail::random {

TakeRounds rounds_in_vectors(int /*high_bits*/) { return nullptr; }

}  // namespace tessel::detail::random
