// What nvcc declares and Clang does not, for clang-tidy alone.
#pragma once
#pragma clang system_header

template <typename T>
__device__ void __stcg(T* address, T value);
