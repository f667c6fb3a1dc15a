// The runtime's calls that both platforms share. Each throws CudaError.
#pragma once

#include <cstddef>

#include <warpgauge/gpu_error.hpp>

namespace warpgauge::detail {

/// Everything runs on the legacy default stream. Code that passes no stream is then timed like any
/// other, and so is every blocking stream, because this one waits for them.
gpu::Stream timed_stream();

void select_device(int index);
int selected_device();

/// `during` says what is to blame for an error.
void check_launch(const char* during);
void wait_for_device(const char* during);
void wait_for(gpu::Stream stream, const char* during);
void wait_for(gpu::Event event, const char* during);
/// Waits for the device and clears the last error. A failure means that the context is lost.
[[nodiscard]] gpu::Error recover_device();
/// Clears an error that needs no report. Releasing, for one, fails only once the context is lost,
/// and the fault that lost it is reported already.
void forget(gpu::Error status);

void record(gpu::Event event, gpu::Stream stream);
void make_wait(gpu::Stream stream, gpu::Event event);
double microseconds_between(gpu::Event start, gpu::Event stop);

void copy_to_device(void* to, const void* from, std::size_t bytes);
void copy_to_host(void* to, const void* from, std::size_t bytes,
                  const char* during = "a copy to the host");
/// Within the device.
void queue_copy(void* to, const void* from, std::size_t bytes, gpu::Stream stream);
void queue_fill(void* memory, int byte, std::size_t bytes, gpu::Stream stream);

/// `kernel` is the address of a __global__ function.
gpu::KernelAttributes attributes_of(const void* kernel);

/// A count that grows by one with each call, and by more if a graph was captured in between.
unsigned long long count_captures(gpu::Stream idle_stream);

}  // namespace warpgauge::detail
