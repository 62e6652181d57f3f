// Every kernel of Tessel::tessel. The Reference space is in tessel/check.hpp.
#pragma once

#include <tessel/context.hpp>
#include <tessel/histogram.hpp>
#include <tessel/lu.hpp>
#include <tessel/math.hpp>
#include <tessel/queue.hpp>
#include <tessel/random.hpp>
#include <tessel/select.hpp>
#include <tessel/sort.hpp>
