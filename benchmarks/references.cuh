// Slow, plain versions of the suite's kernels. They run on the device, where a gigabyte takes
// milliseconds, and sum in double.
#pragma once

#include <warpgauge/warpgauge.hpp>

namespace references {

using Floats = wg::Buffer<float>;

void expect_sum(wg::Case& c, Floats sum, Floats a, Floats b);
/// Each element of `sums` adds up `chunk` consecutive values.
void expect_chunk_sums(wg::Case& c, Floats sums, Floats values, std::size_t chunk);
/// For values in [-1, 1).
void expect_total(wg::Case& c, Floats total, Floats values);
void expect_ode_end(wg::Case& c, Floats end, Floats matrices, Floats start, int steps);
void expect_counts(wg::Case& c, wg::Buffer<unsigned> counts, wg::Buffer<unsigned> keys);
void expect_transposed(wg::Case& c, Floats out, Floats in, std::size_t rows, std::size_t columns);

}  // namespace references
