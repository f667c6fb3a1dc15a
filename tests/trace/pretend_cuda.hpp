// Stands in for NVIDIA's driver and CUPTI, so that the injected library runs without a GPU.
#pragma once

#include <string>

namespace pretend {

/// Records a kernel on a made-up clock. Its first call loads CUDA_INJECTION64_PATH.
void launch(const std::string& symbol, double us, int block);
void synchronise();
void idle(double us);
/// CUPTI finds no room for a record.
void drop();
/// As a profiler in the program does.
void take_cupti_over();

}  // namespace pretend
