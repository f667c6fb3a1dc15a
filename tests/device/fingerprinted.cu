// EDIT 1 changes a kernel, and 2 the constant that it reads.

#ifndef EDIT
#define EDIT 0
#endif

__constant__ float factor = EDIT == 2 ? 3 : 2;

extern "C" __global__ void edited(float* values) {
  values[threadIdx.x] = EDIT == 1 ? factor + values[0] : factor * values[0];
}

extern "C" __global__ void with_stack(const unsigned* indices, float* values) {
  float own[64]{};  // NOLINT(modernize-avoid-c-arrays): std::array is host code
  for (int i = 0; i < 64; ++i) own[indices[i] % 64] += values[i];
  values[threadIdx.x] = own[indices[threadIdx.x] % 64];
}
