// Stands in for NVIDIA's driver and CUPTI, so that the injected library runs without a GPU.
#pragma once

#include <cstddef>
#include <string>

namespace pretend {

/// Records a kernel on a made-up clock. Its first call loads CUDA_INJECTION64_PATH.
void launch(const std::string& symbol, double us, int block);
void synchronise();
/// The host is busy, on the same clock, and the GPU is not.
void idle(double us);
/// A release is of the latest allocation that is still held.
void allocate(std::size_t bytes);
void release();
/// From a cubin, unless the path is empty.
void load_module(const std::string& path);
/// CUPTI finds no room for a record.
void drop();
/// As a profiler in the program does.
void take_cupti_over();

}  // namespace pretend
