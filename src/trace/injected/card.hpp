// The traced program's cards, through the driver, since a second CUDA runtime would disturb it.
// A failure throws std::runtime_error.
#pragma once

#include <cuda.h>
#include <driver_types.h>

namespace warpgauge::detail {

/// Its name, its UUID, and the limits that occupancy depends on.
cudaDeviceProp properties_of_card(int index);

/// Waits for the context's work, and leaves it current on this thread.
void wait_for(CUcontext context);

}  // namespace warpgauge::detail
