// Sort, migration, halos, histograms, sums and selection across MPI ranks. Link Tessel::mpi.
//
// The input is that of all ranks, taken in order of rank, and the result has the bits that one rank would get from it.
// A rank may have no rows. Every call is collective, and waits for its result. If an argument is bad or an allocation
// fails on one rank, all ranks throw the same exception, and no output has been written. A Halo's steps, which
// involve only neighbours, differ as mpi/halo.hpp says.
#pragma once

#include <tessel/mpi/communicator.hpp>
#include <tessel/mpi/halo.hpp>
#include <tessel/mpi/histogram.hpp>
#include <tessel/mpi/rows.hpp>
#include <tessel/mpi/select.hpp>
#include <tessel/mpi/sort.hpp>
#include <tessel/mpi/sums.hpp>
