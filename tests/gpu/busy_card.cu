// Another program on the card: keeps it busy for five seconds.

#include <cstdio>

#include <warpgauge/gpu_error.hpp>

#include "kernels/spin.cuh"

int main() try {
  for (int i = 0; i < 50; ++i) {
    kernels::spin<<<1, 1>>>(100'000'000);
    WARPGAUGE_CHECK(WARPGAUGE_RUNTIME(GetLastError)());
    if (i == 0) std::fputs("busy\n", stderr);
    WARPGAUGE_CHECK(WARPGAUGE_RUNTIME(DeviceSynchronize)());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
