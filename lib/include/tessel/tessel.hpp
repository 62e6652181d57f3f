// Every kernel of Tessel::tessel. The checker is in tessel/check.hpp.
#pragma once

#include <tessel/banded.hpp>
#include <tessel/block_tridiagonal.hpp>
#include <tessel/compact.hpp>
#include <tessel/context.hpp>
#include <tessel/digest.hpp>
#include <tessel/fill.hpp>
#include <tessel/histogram.hpp>
#include <tessel/lu.hpp>
#include <tessel/math.hpp>
#include <tessel/permute.hpp>
#include <tessel/queue.hpp>
#include <tessel/random.hpp>
#include <tessel/reduce.hpp>
#include <tessel/scan.hpp>
#include <tessel/scatter.hpp>
#include <tessel/select.hpp>
#include <tessel/shuffle.hpp>
#include <tessel/sort.hpp>
#include <tessel/sums.hpp>
#include <tessel/tridiagonal.hpp>
#include <tessel/version.hpp>
