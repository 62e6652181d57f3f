#pragma once

#include <tessel/context.hpp>
#include <vector>

#include "trials/trial.hpp"

namespace tessel::app {

/// Trials of every kernel, on a Context that must outlive them. trials.cpp compiles this once for each space.
template <class Exec>
std::vector<Trial> make_trials(Context<Exec>& context);

}  // namespace tessel::app
