// Included by the headers that have no counterpart on HIP.
#pragma once

#if defined(WARPGAUGE_HIP) || defined(__HIP__)
#error \
    "warpgauge: run-time compilation, wisdom and the offline occupancy library need CUDA, not HIP"
#endif
