#include "trace/cupti.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace warpgauge::detail {
namespace {

using Kind = Operation::Kind;

constexpr std::size_t kBufferBytes = 1 << 19;
// The records and callbacks that are used here are the same in both. This toolkit's comes first.
constexpr std::array<const char*, 2> kNames{
    CUDA_VERSION >= 13000 ? "libcupti.so.13" : "libcupti.so.12",
    CUDA_VERSION >= 13000 ? "libcupti.so.12" : "libcupti.so.13"};
// CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, which the headers have since CUDA 12.3.
constexpr int kPerThreadBuffers = 9;

void (*deliver)(const Activity&) = nullptr;
std::atomic<long> lent_buffers = 0;
// By CUPTI's number. CUDA 13.0 has under 900.
std::array<Call, 4096> calls{};

/// Each ends with a slash, but for the empty one, which stands for the loader's own search.
std::vector<std::string> folders() {
  std::vector<std::string> found{WARPGAUGE_CUPTI_FOLDER "/", ""};
  for (const char* root : std::array<const char*, 3>{std::getenv("CUDA_HOME"),
                                                     std::getenv("CUDA_PATH"), "/usr/local/cuda"}) {
    if (root == nullptr) continue;
    for (const char* below : {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"}) {
      found.push_back(std::string(root) + below);
    }
  }
  return found;
}

void* load_cupti() {
  // A process can use only one copy, and PyTorch brings its own.
  for (const char* name : kNames) {
    if (void* loaded = dlopen(name, RTLD_LAZY | RTLD_NOLOAD)) return loaded;
  }
  for (const char* name : kNames) {
    for (const std::string& folder : folders()) {
      if (void* found = dlopen((folder + name).c_str(), RTLD_LAZY)) return found;
    }
  }
  return nullptr;
}

template <typename Record>
Activity timed(const Record& record, Kind kind) {
  return {kind,
          record.start,
          record.end,
          record.correlationId,
          record.deviceId,
          record.streamId,
          record.graphId != 0};
}

template <typename Record>
Activity transfer(const CUpti_Activity* record, Kind kind) {
  Activity activity = timed(*reinterpret_cast<const Record*>(record), kind);
  activity.bytes = reinterpret_cast<const Record*>(record)->bytes;
  return activity;
}

Activity copy(const CUpti_Activity* record) {
  Activity activity = transfer<CUpti_ActivityMemcpy5>(record, Kind::copy);
  const unsigned way = reinterpret_cast<const CUpti_ActivityMemcpy5*>(record)->copyKind;
  activity.involves_host =
      way == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || way == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ||
      way == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA || way == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH ||
      way == CUPTI_ACTIVITY_MEMCPY_KIND_HTOH;
  return activity;
}

Activity launch(const CUpti_ActivityKernel9& record) {
  const auto extent = [](int x, int y, int z) {
    return Extent{static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)};
  };
  Activity activity = timed(record, Kind::launch);
  activity.symbol = record.name != nullptr ? record.name : "";
  activity.registers = record.registersPerThread;
  activity.static_shared_bytes = record.staticSharedMemory;
  activity.dynamic_shared_bytes = record.dynamicSharedMemory;
  activity.grid = extent(record.gridX, record.gridY, record.gridZ);
  activity.block = extent(record.blockX, record.blockY, record.blockZ);
  activity.cluster = {record.clusterX, record.clusterY, record.clusterZ};
  return activity;
}

// From malloc, because another client that takes CUPTI over is likely to free it.
void lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::malloc(kBufferBytes));
  *bytes = *buffer != nullptr ? kBufferBytes : 0;
  *most_records = 0;
  ++lent_buffers;
}

// These are CUDA 12.0's records. Later versions only add fields at the end.
void take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*bytes*/, std::size_t valid_bytes) {
  const std::unique_ptr<void, void (*)(void*)> owner(buffer, std::free);
  CUpti_Activity* record = nullptr;
  while (WARPGAUGE_CUPTI(cuptiActivityGetNextRecord)(buffer, valid_bytes, &record) ==
         CUPTI_SUCCESS) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      deliver(launch(*reinterpret_cast<const CUpti_ActivityKernel9*>(record)));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      deliver(copy(record));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
      deliver(transfer<CUpti_ActivityMemcpyPtoP4>(record, Kind::copy));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      deliver(transfer<CUpti_ActivityMemset4>(record, Kind::fill));
    }
  }
  --lent_buffers;
}

/// Records then arrive in about the order of their calls, however rarely a thread makes one.
void share_buffers_between_threads() {
  std::uint8_t per_thread = 0;
  std::size_t bytes = sizeof(per_thread);
  // It fails where CUPTI is too old to have other buffers than shared ones.
  WARPGAUGE_CUPTI(cuptiActivitySetAttribute)
  (static_cast<CUpti_ActivityAttribute>(kPerThreadBuffers), &bytes, &per_thread);
}

}  // namespace

void* cupti_function(const char* name) {
  static void* const library = load_cupti();
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function != nullptr) return function;
  throw std::runtime_error(fmt::format(
      "cannot load {}: install the CUDA Toolkit's CUPTI, or add its folder to LD_LIBRARY_PATH",
      kNames[0]));
}

void check_cupti(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  const char* text = "an unknown error";
  WARPGAUGE_CUPTI(cuptiGetResultString)(result, &text);
  const char* hint = result == CUPTI_ERROR_NOT_INITIALIZED ? "is it newer than the driver?"
                                                           : "is a profiler attached?";
  throw std::runtime_error(fmt::format("CUPTI reports {}; {}", text, hint));
}

CUpti_SubscriberHandle start_recording(CUpti_CallbackFunc on_callback,
                                       void (*on_activity)(const Activity&)) {
  CUpti_SubscriberHandle subscriber = nullptr;
  check_cupti(WARPGAUGE_CUPTI(cuptiSubscribe)(&subscriber, on_callback, nullptr));
  deliver = on_activity;
  share_buffers_between_threads();
  check_cupti(WARPGAUGE_CUPTI(cuptiActivityRegisterCallbacks)(lend_buffer, take_buffer));
  for (const auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                          CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET}) {
    check_cupti(WARPGAUGE_CUPTI(cuptiActivityEnable)(kind));
  }
  return subscriber;
}

void enable_calls(CUpti_SubscriberHandle subscriber) {
  for (CUpti_CallbackId id = 1; id < calls.size(); ++id) {
    const char* name = nullptr;
    const CUptiResult result =
        WARPGAUGE_CUPTI(cuptiGetCallbackName)(CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
    if (result == CUPTI_SUCCESS && name != nullptr) calls[id] = call_named(name);
    if (calls[id] == Call::other) continue;
    check_cupti(
        WARPGAUGE_CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id));
  }
}

Call call_numbered(CUpti_CallbackId id) {
  return calls.at(id);
}

void flush_activities() {
  check_cupti(WARPGAUGE_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
}

std::size_t dropped_activities() {
  std::size_t dropped = 0;
  check_cupti(WARPGAUGE_CUPTI(cuptiActivityGetNumDroppedRecords)(nullptr, 0, &dropped));
  return dropped;
}

bool holds_all_buffers() {
  return lent_buffers == 0;
}

}  // namespace warpgauge::detail
