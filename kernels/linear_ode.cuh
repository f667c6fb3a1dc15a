#pragma once

#include <cstddef>

namespace kernels {

constexpr int kOdeOrder = 8;

/// Integrates n independent systems x' = Ax from time 0 to 1 in Euler steps, one per thread. Each
/// matrix stays in registers, so arithmetic bounds the time and registers bound the occupancy.
///
/// Entry (r, c) of system i is matrices[(r × kOdeOrder + c) × n + i], and component r of its state
/// is start[r × n + i].
__global__ void linear_ode(const float* matrices, const float* start, float* end, std::size_t n,
                           int steps);

}  // namespace kernels
