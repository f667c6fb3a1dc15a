// The kernels that are compiled again for each of the scorecard's programs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace scorecard {

/// Never launched. Its length differs between programs, which moves the code behind it.
__global__ void unrelated(float* values, std::size_t n);
__global__ void add(const float* a, const float* b, float* sum, std::size_t n);
__global__ void total(const int* values, int* sum, std::size_t n);
/// The sum of each value and the next two. Reads `n + 2` values.
__global__ void blur(const float* values, float* sums, std::size_t n);
/// In the faulty program, every fifth launch takes five times as long.
__global__ void steady(std::int64_t cycles);
/// In the faulty program, a random launch in 50 gets one element wrong.
__global__ void racy_add(const float* a, const float* b, float* sum, std::size_t n);

}  // namespace scorecard
