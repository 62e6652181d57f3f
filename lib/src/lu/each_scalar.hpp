// The element types for which the CPU's solvers are compiled.
#pragma once

#include <complex>

#define TESSEL_FOR_EACH_SCALAR(VISIT) VISIT(float) VISIT(double) VISIT(std::complex<float>) VISIT(std::complex<double>)
