#include "tune/tune.hpp"

int main(int argc, char** argv) {
  return warpgauge::detail::tune(argc, argv, warpgauge::detail::make_gpu_backend);
}
