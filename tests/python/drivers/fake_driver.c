/* A stand-in for libcuda.so.1. It writes the bytes that it holds to the file $FAKE_CARD_USED. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const size_t kTotal = (size_t)64 << 30, kContext = 1 << 20;
static size_t used, sizes[1 << 16], count;

static int note(size_t now) {
  FILE* file = getenv("FAKE_CARD_USED") ? fopen(getenv("FAKE_CARD_USED"), "w") : NULL;
  used = now;
  return file ? fprintf(file, "%zu\n", used) < 0 || fclose(file) : 0;
}

int cuInit(unsigned flags) { return getenv("FAKE_CARD_ABSENT") ? 100 : 0; }
int cuDeviceGetCount(int* cards) { return *cards = 2, 0; }
int cuDeviceGet(int* device, int number) {
  const char* visible = getenv("CUDA_VISIBLE_DEVICES");
  return (*device = number + (visible ? atoi(visible) : 0)) > 1 ? 101 : 0;
}
int cuDeviceGetName(char* name, int size, int device) { return strcpy(name, "Mock GPU"), 0; }
int cuDeviceGetUuid_v2(char* uuid, int device) { return memset(uuid, device + 1, 16), 0; }
int cuDeviceGetAttribute(int* mode, int attribute, int device) {
  return *mode = getenv("FAKE_CARD_EXCLUSIVE") ? 3 : 0, 0;
}
int cuDevicePrimaryCtxRetain(void** context, int device) { return note(kContext); }
int cuDevicePrimaryCtxRelease_v2(int device) { return note(0); }
int cuCtxSetCurrent(void* context) { return 0; }
int cuMemGetInfo_v2(size_t* left, size_t* total) { return *left = kTotal - used, *total = kTotal, 0; }
int cuMemAlloc_v2(size_t* block, size_t bytes) { return note(used + (sizes[*block = ++count] = bytes)); }
int cuMemFree_v2(size_t block) { return note(used - sizes[block]); }
