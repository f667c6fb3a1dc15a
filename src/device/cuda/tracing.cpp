#include "device/tracing.hpp"

#include <cupti.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <utility>

#include <warpgauge/gpu_error.hpp>
#include <warpgauge/occupancy.hpp>

#include "common/hash.hpp"
#include "common/text.hpp"
#include "device/cuda/cubin.hpp"

namespace warpgauge::detail {
namespace {

using Kind = Operation::Kind;
using RecordBuffer = std::array<std::uint64_t, 1 << 15>;

/// Loaded when it is needed, so that a program starts on a machine without it.
void* cupti_function(const char* name) {
  static void* const library = [] {
    // A process can use only one copy, and PyTorch brings its own.
    void* found = dlopen(WARPGAUGE_CUPTI_NAME, RTLD_LAZY | RTLD_NOLOAD);
    if (found == nullptr) found = dlopen(WARPGAUGE_CUPTI_PATH, RTLD_LAZY);
    return found != nullptr ? found : dlopen(WARPGAUGE_CUPTI_NAME, RTLD_LAZY);
  }();
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) throw std::runtime_error("cannot load " WARPGAUGE_CUPTI_NAME);
  return function;
}

#define WARPGAUGE_CUPTI(name) reinterpret_cast<decltype(&(name))>(cupti_function(#name))

void check_cupti(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  const char* text = "an unknown error";
  WARPGAUGE_CUPTI(cuptiGetResultString)(result, &text);
  throw std::runtime_error(fmt::format("CUPTI reports {}; is a profiler attached?", text));
}

struct Module {
  std::uint32_t id = 0;
  std::map<std::string, KernelCode> kernels;
};

struct Recorded {
  std::vector<TracedSpan> on_device;
  Operations on_host;
};

/// CUPTI calls back from any thread, and lives as long as the process.
struct Findings {
  std::mutex mutex;
  /// The last one used comes first, because each variant of a Triton kernel has the same symbol.
  std::list<Module> modules;
  Recorded recorded;
  std::atomic<bool> in_work = false;
};

Findings& findings() {
  static auto* const own = new Findings;  // CUPTI may call back while the process exits
  return *own;
}

template <typename Record>
void add_timed(const Record& record, Operation operation) {
  operation.time_us = 1e-3 * static_cast<double>(record.end - record.start);
  findings().recorded.on_device.push_back(
      {record.start, record.end, record.streamId, record.correlationId, std::move(operation)});
}

template <typename Record>
void add_transfer(const CUpti_Activity* activity, Kind kind) {
  const auto& record = *reinterpret_cast<const Record*>(activity);
  add_timed(record, {kind, 1, 0, record.bytes});
}

KernelCode code_of(const std::string& symbol) {
  for (const Module& module : findings().modules) {
    const auto found = module.kernels.find(symbol);
    if (found != module.kernels.end()) return found->second;
  }
  return {};
}

void add_launch(const CUpti_ActivityKernel9& record) {
  const auto extent = [](int x, int y, int z) {
    return Extent{static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)};
  };
  Operation launch;
  launch.kernel.symbol = record.name != nullptr ? record.name : "";
  const KernelCode loaded = code_of(launch.kernel.symbol);
  launch.kernel.name = demangled(launch.kernel.symbol.c_str());
  launch.kernel.registers = record.registersPerThread;
  launch.kernel.static_shared_bytes = record.staticSharedMemory;
  launch.kernel.local_bytes = loaded.local_bytes;
  if (!loaded.fingerprint.empty()) {
    // The same instructions may reserve other resources.
    launch.kernel.fingerprint =
        hash_text(fmt::format("{} {} {}", loaded.fingerprint, launch.kernel.registers,
                              launch.kernel.static_shared_bytes));
  }
  launch.grid = extent(record.gridX, record.gridY, record.gridZ);
  launch.block = extent(record.blockX, record.blockY, record.blockZ);
  launch.cluster = {record.clusterX, record.clusterY, record.clusterZ};
  launch.dynamic_shared_bytes = record.dynamicSharedMemory;
  add_timed(record, std::move(launch));
}

void lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *buffer = reinterpret_cast<std::uint8_t*>(std::make_unique<RecordBuffer>().release());
  *bytes = sizeof(RecordBuffer);
  *most_records = 0;
}

// These are CUDA 12.0's records. Later versions only add fields at the end.
void take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*bytes*/, std::size_t valid_bytes) {
  const std::unique_ptr<RecordBuffer> owner(reinterpret_cast<RecordBuffer*>(buffer));
  const std::lock_guard lock(findings().mutex);
  CUpti_Activity* record = nullptr;
  while (WARPGAUGE_CUPTI(cuptiActivityGetNextRecord)(buffer, valid_bytes, &record) ==
         CUPTI_SUCCESS) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      add_launch(*reinterpret_cast<const CUpti_ActivityKernel9*>(record));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      add_transfer<CUpti_ActivityMemcpy5>(record, Kind::copy);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      add_transfer<CUpti_ActivityMemset4>(record, Kind::fill);
    }
  }
}

void note_module(const CUpti_ResourceData& resource, bool is_new) {
  const auto& used = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
  const std::lock_guard lock(findings().mutex);
  std::list<Module>& modules = findings().modules;
  const auto known = std::find_if(modules.begin(), modules.end(),
                                  [&](const Module& each) { return each.id == used.moduleId; });
  if (is_new || known == modules.end()) {
    modules.push_front({used.moduleId, kernels_in({used.pCubin, used.cubinSize})});
  } else {
    modules.splice(modules.begin(), modules, known);
  }
}

void note_call(const CUpti_CallbackData& call) {
  // A call of the runtime may make the like call of the driver.
  thread_local int depth = 0;
  const bool outermost = call.callbackSite == CUPTI_API_ENTER ? depth++ == 0 : (--depth, false);
  if (!outermost || !findings().in_work) return;
  const std::string_view name = call.functionName;
  const auto has = [&](const char* part) { return name.find(part) != std::string_view::npos; };
  const std::lock_guard lock(findings().mutex);
  Operations& on_host = findings().recorded.on_host;
  if (has("Synchronize")) on_host.push_back({Kind::synchronisation});
  if (has("Malloc") || has("MemAlloc")) on_host.push_back({Kind::allocation});
}

void on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                 const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    note_module(*static_cast<const CUpti_ResourceData*>(data),
                id == CUPTI_CBID_RESOURCE_MODULE_LOADED);
  } else {
    note_call(*static_cast<const CUpti_CallbackData*>(data));
  }
}

bool subscribe() {
  CUpti_SubscriberHandle subscriber = nullptr;
  check_cupti(WARPGAUGE_CUPTI(cuptiSubscribe)(&subscriber, on_callback, nullptr));
  // The second comes with each launch, and so also tells of modules that were loaded earlier.
  for (const auto id : {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_PROFILED}) {
    check_cupti(WARPGAUGE_CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id));
  }
  for (const auto domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
    check_cupti(WARPGAUGE_CUPTI(cuptiEnableDomain)(1, subscriber, domain));
  }
  check_cupti(WARPGAUGE_CUPTI(cuptiActivityRegisterCallbacks)(lend_buffer, take_buffer));
  for (const auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                          CUPTI_ACTIVITY_KIND_MEMSET}) {
    check_cupti(WARPGAUGE_CUPTI(cuptiActivityEnable)(kind));
  }
  return true;
}

/// Waits for the device, and gives what happened since the last call.
Recorded collect() {
  findings().in_work = false;
  check(cudaDeviceSynchronize(), "a traced launch");
  check_cupti(WARPGAUGE_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  const std::lock_guard lock(findings().mutex);
  return std::exchange(findings().recorded, {});
}

template <typename Key>
Recorded record_in_order_of(Key TracedSpan::* key, const std::function<void()>& queue_work) {
  start_tracing();
  collect();
  findings().in_work = true;
  queue_work();
  Recorded recorded = collect();
  std::stable_sort(recorded.on_device.begin(), recorded.on_device.end(),
                   [&](const TracedSpan& a, const TracedSpan& b) { return a.*key < b.*key; });
  return recorded;
}

void add_occupancy(Operation& launch, const cudaDeviceProp& device) {
  cudaFuncAttributes attributes{};
  attributes.numRegs = launch.kernel.registers;
  attributes.sharedSizeBytes = launch.kernel.static_shared_bytes;
  attributes.maxDynamicSharedSizeBytes = static_cast<int>(launch.dynamic_shared_bytes);
  const Occupancy occupancy =
      occupancy_at(attributes, device, volume(launch.block), launch.dynamic_shared_bytes);
  launch.occupancy = occupancy.fraction;
  launch.occupancy_limit = to_string(occupancy.limit);
}

}  // namespace

bool can_trace() {
  return true;
}

void start_tracing() {
  [[maybe_unused]] static const bool started = subscribe();
}

Operations trace(const std::function<void()>& queue_work, const gpu::DeviceProperties& device) {
  Recorded recorded = record_in_order_of(&TracedSpan::start_ns, queue_work);
  Operations operations;
  for (TracedSpan& span : recorded.on_device) operations.push_back(std::move(span.operation));
  operations.insert(operations.end(), recorded.on_host.begin(), recorded.on_host.end());
  operations = tallied(operations);
  for (Operation& each : operations) {
    if (each.kind == Kind::launch) add_occupancy(each, device);
  }
  return operations;
}

std::vector<TracedSpan> trace_spans(const std::function<void()>& queue_work) {
  return record_in_order_of(&TracedSpan::call, queue_work).on_device;
}

}  // namespace warpgauge::detail
