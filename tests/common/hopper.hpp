#pragma once

#include <driver_types.h>

/// The limits of compute capability 9.0.
inline cudaDeviceProp hopper() {
  cudaDeviceProp device{};
  device.major = 9;
  device.multiProcessorCount = 132;
  device.warpSize = 32;
  device.maxThreadsPerBlock = device.maxThreadsDim[0] = device.maxThreadsDim[1] = 1024;
  device.maxThreadsDim[2] = 64;
  device.maxGridSize[0] = 2'147'483'647;
  device.maxGridSize[1] = device.maxGridSize[2] = 65'535;
  device.maxThreadsPerMultiProcessor = 2048;
  device.regsPerBlock = device.regsPerMultiprocessor = 65'536;
  device.sharedMemPerBlock = 49'152;
  device.sharedMemPerBlockOptin = 232'448;
  device.sharedMemPerMultiprocessor = 233'472;
  device.reservedSharedMemPerBlock = 1024;
  return device;
}

inline cudaFuncAttributes kernel_with(int registers) {
  cudaFuncAttributes kernel{};
  kernel.numRegs = registers;
  return kernel;
}
