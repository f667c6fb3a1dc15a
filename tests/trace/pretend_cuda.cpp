#include "pretend_cuda.hpp"

#include <cupti.h>
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <utility>

namespace {

constexpr CUpti_CallbackId kLaunch = CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel;
constexpr CUpti_CallbackId kSynchronise = CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize;
constexpr CUpti_CallbackId kAllocate = CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2;
constexpr CUpti_CallbackId kRelease = CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2;
constexpr CUpti_CallbackId kLoad = CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData;

CUpti_CallbackFunc on_callback = nullptr;
CUpti_BuffersCallbackRequestFunc lend = nullptr;
CUpti_BuffersCallbackCompleteFunc take = nullptr;
std::uint8_t* buffer = nullptr;
std::size_t capacity = 0;
std::size_t used = 0;
std::size_t dropped = 0;
std::uint32_t last_call = 0;
std::uint64_t clock_ns = 1'000'000;
CUdeviceptr last_address = 0;

const char* name_of(CUpti_CallbackId id) {
  if (id == kLaunch) return "cuLaunchKernel";
  if (id == kSynchronise) return "cuStreamSynchronize";
  if (id == kAllocate) return "cuMemAlloc_v2";
  if (id == kRelease) return "cuMemFree_v2";
  return id == kLoad ? "cuModuleLoadData" : nullptr;
}

void call(CUpti_CallbackId id, const void* parameters = nullptr, double us = 0) {
  if (last_call++ == 0) {
    const char* path = std::getenv("CUDA_INJECTION64_PATH");
    void* library = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
    if (library != nullptr) reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  }
  CUresult result = CUDA_SUCCESS;
  CUpti_CallbackData data{};
  data.correlationId = last_call;
  data.functionName = name_of(id);
  data.functionParams = parameters;
  data.functionReturnValue = &result;
  for (const auto site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
    data.callbackSite = site;
    if (on_callback != nullptr) on_callback(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    if (site == CUPTI_API_ENTER) pretend::idle(us);
  }
}

}  // namespace

void pretend::launch(const std::string& symbol, double us, int block) {
  static auto& symbols = *new std::set<std::string>;
  const std::uint64_t start_ns = clock_ns;
  call(kLaunch, nullptr, us);
  if (lend == nullptr) return;
  CUpti_ActivityKernel9 record{};
  record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  record.name = symbols.insert(symbol).first->c_str();
  record.correlationId = last_call;
  record.start = start_ns;
  record.end = clock_ns;
  record.gridX = record.gridY = record.gridZ = record.blockY = record.blockZ = 1;
  record.blockX = block;
  record.registersPerThread = 32;
  if (used + sizeof(record) > capacity) cuptiActivityFlushAll(0);
  std::size_t most_records = 0;
  if (buffer == nullptr) lend(&buffer, &capacity, &most_records);
  std::memcpy(buffer + used, &record, sizeof(record));
  used += sizeof(record);
}

void pretend::synchronise() {
  call(kSynchronise);
}

void pretend::idle(double us) {
  clock_ns += static_cast<std::uint64_t>(1e3 * us);
}

void pretend::allocate(std::size_t bytes) {
  const cuMemAlloc_v2_params parameters{&++last_address, bytes};
  call(kAllocate, &parameters);
}

void pretend::release() {
  const cuMemFree_v2_params parameters{last_address--};
  call(kRelease, &parameters);
}

void pretend::load_module(const std::string& path) {
  call(kLoad);
  if (path.empty() || on_callback == nullptr) return;
  std::ifstream file(path, std::ios::binary);
  const std::string cubin(std::istreambuf_iterator<char>(file), {});
  CUpti_ModuleResourceData module{0, cubin.size(), cubin.data()};
  CUpti_ResourceData resource{};
  resource.resourceDescriptor = &module;
  on_callback(nullptr, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, &resource);
}

// It stands in for the C library's, so that the host's time is made up too.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (clock != CLOCK_MONOTONIC) return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  *time = {static_cast<time_t>(clock_ns / 1'000'000'000),
           static_cast<long>(clock_ns % 1'000'000'000)};
  return 0;
}

void pretend::drop() {
  ++dropped;
}

void pretend::take_cupti_over() {
  take = [](CUcontext, std::uint32_t, std::uint8_t* taken, std::size_t, std::size_t) {
    std::free(taken);
  };
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void*) {
  if (std::getenv("PRETEND_PROFILER")) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  on_callback = callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  lend = request;
  take = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t) {
  if (buffer != nullptr) take(nullptr, 0, std::exchange(buffer, nullptr), capacity, used);
  used = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* records, std::size_t bytes,
                                       CUpti_Activity** record) {
  auto* next = *record == nullptr
                   ? records
                   : reinterpret_cast<std::uint8_t*>(*record) + sizeof(CUpti_ActivityKernel9);
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return next < records + bytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t* count) {
  *count = std::exchange(dropped, 0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, std::uint32_t id, const char** name) {
  *name = name_of(id);
  return *name != nullptr ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiGetCallbackState(std::uint32_t* is_enabled, CUpti_SubscriberHandle,
                                  CUpti_CallbackDomain, CUpti_CallbackId) {
  *is_enabled = 1;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char** text) {
  *text = "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain,
                                CUpti_CallbackId) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute, std::size_t*, void*) {
  return CUPTI_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int index) {
  *device = index;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int bytes, CUdevice) {
  std::strncpy(name, "Pretend GPU", bytes);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice) {
  *uuid = {};
  return CUDA_SUCCESS;
}

// An A100's.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 8},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 108},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 65536},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 49152},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 166912},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 167936},
      {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 1024}};
  *value = values[which];
  return CUDA_SUCCESS;
}
