// The harness's tracing, which keeps each activity of a short piece of work.
#include "device/tracing.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include "common/stopwatch.hpp"
#include "device/calls.hpp"
#include "device/cuda/cubin.hpp"
#include "device/timing_kernels.hpp"
#include "trace/busy_time.hpp"
#include "trace/cupti.hpp"
#include "trace/kept_code.hpp"
#include "trace/launch_occupancy.hpp"
#include "trace/memory_use.hpp"

namespace warpgauge::detail {
namespace {

using Kind = Operation::Kind;

struct Module {
  std::uint32_t id = 0;
  std::map<std::string, KernelCode> kernels;
};

struct Recorded {
  std::vector<TracedSpan> on_device;
  double waited_us = 0;
  Costs costs;
};

/// CUPTI calls back from any thread, and lives as long as the process.
struct Findings {
  std::mutex mutex;
  /// The last one used comes first, because each variant of a Triton kernel has the same symbol.
  std::list<Module> modules;
  Recorded recorded;
  MemoryUse memory;
  std::atomic<bool> in_work = false;
};

Findings& findings() {
  static auto* const own = new Findings;  // CUPTI may call back while the process exits
  return *own;
}

KernelCode code_of(const std::string& symbol) {
  for (const Module& module : findings().modules) {
    const auto found = module.kernels.find(symbol);
    if (found != module.kernels.end()) return found->second;
  }
  return {};
}

void on_activity(const Activity& activity) {
  Operation operation = operation_of(activity);
  const std::lock_guard lock(findings().mutex);
  add_code(operation.kernel, code_of(operation.kernel.symbol));
  if (activity.involves_host) ++findings().recorded.costs.host_copies;
  findings().recorded.on_device.push_back(
      {activity.start_ns, activity.end_ns, activity.stream, activity.call, std::move(operation)});
}

void note_module(const CUpti_ResourceData& resource, bool is_new) {
  const auto& used = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
  const std::lock_guard lock(findings().mutex);
  std::list<Module>& modules = findings().modules;
  const auto known = std::find_if(modules.begin(), modules.end(),
                                  [&](const Module& each) { return each.id == used.moduleId; });
  if (is_new || known == modules.end()) {
    modules.push_front({used.moduleId, kernels_in({used.pCubin, used.cubinSize})});
    kept_code().add({used.pCubin, used.cubinSize});
  } else {
    modules.splice(modules.begin(), modules, known);
  }
}

void note_call(Call call, const CUpti_CallbackData& data) {
  thread_local Stopwatch since_entry;
  if (data.callbackSite == CUPTI_API_ENTER) {
    since_entry = {};
    return;
  }
  const double call_us = 1e6 * since_entry.seconds();
  if (*static_cast<const CUresult*>(data.functionReturnValue) != CUDA_SUCCESS) return;
  const std::lock_guard lock(findings().mutex);
  findings().memory.note(data);
  if (!findings().in_work) return;
  Recorded& recorded = findings().recorded;
  if (may_wait(call)) recorded.waited_us += call_us;
  if (call == Call::synchronisation) ++recorded.costs.synchronisations;
  if (call == Call::allocation) ++recorded.costs.allocations;
  if (call == Call::compilation) ++recorded.costs.compilations;
}

void on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                 const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    note_module(*static_cast<const CUpti_ResourceData*>(data),
                id == CUPTI_CBID_RESOURCE_MODULE_LOADED);
  } else {
    note_call(call_numbered(id), *static_cast<const CUpti_CallbackData*>(data));
  }
}

bool subscribe() {
  CUpti_SubscriberHandle subscriber = start_recording(on_callback, on_activity);
  // The second comes with each launch, and so also tells of modules that were loaded earlier.
  for (const auto id : {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_PROFILED}) {
    check_cupti(WARPGAUGE_CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id));
  }
  enable_calls(subscriber);
  return true;
}

/// Waits for the device, and gives what happened since the last call.
Recorded collect() {
  findings().in_work = false;
  wait_for_device("a traced launch");
  flush_activities();
  const std::lock_guard lock(findings().mutex);
  Recorded recorded = std::exchange(findings().recorded, {});
  MemoryUse& memory = findings().memory;
  recorded.costs.peak_memory_bytes = memory.peak();
  recorded.costs.leaked_bytes = std::max<std::int64_t>(memory.net(), 0);
  memory.restart();
  return recorded;
}

template <typename Key>
Recorded record_in_order_of(Key TracedSpan::* key, const std::function<void()>& queue_work) {
  start_tracing();
  collect();
  // The first launch after a flush takes about 0.2 ms, in which CUPTI sets up its buffers.
  queue_trace_mark(timed_stream());
  wait_for_device("a traced launch");
  findings().in_work = true;
  queue_work();
  Recorded recorded = collect();
  std::vector<TracedSpan>& spans = recorded.on_device;
  const auto first = std::min_element(spans.begin(), spans.end(),
                                      [](const auto& a, const auto& b) { return a.call < b.call; });
  if (first != spans.end() && is_trace_mark(first->operation.kernel.symbol)) spans.erase(first);
  std::stable_sort(spans.begin(), spans.end(),
                   [&](const TracedSpan& a, const TracedSpan& b) { return a.*key < b.*key; });
  return recorded;
}

}  // namespace

bool can_trace() {
  return true;
}

void start_tracing() {
  [[maybe_unused]] static const bool started = subscribe();
}

TracedCall trace(const std::function<void()>& queue_work, const gpu::DeviceProperties& device) {
  Recorded recorded = record_in_order_of(&TracedSpan::start_ns, queue_work);
  kept_code().write();
  Operations operations;
  BusyTime busy;
  for (TracedSpan& span : recorded.on_device) {
    busy.add(span.start_ns, span.end_ns);
    operations.push_back(std::move(span.operation));
  }
  const Costs& costs = recorded.costs;
  if (costs.synchronisations != 0)
    operations.push_back({Kind::synchronisation, costs.synchronisations});
  if (costs.allocations != 0) operations.push_back({Kind::allocation, costs.allocations});
  operations = tallied(operations);
  for (Operation& each : operations) {
    if (each.kind == Kind::launch) add_occupancy(each, device);
  }
  return {operations, 1e-3 * static_cast<double>(busy.total_ns()), costs};
}

double traced_waiting_us() {
  const std::lock_guard lock(findings().mutex);
  return findings().recorded.waited_us;
}

std::vector<TracedSpan> trace_spans(const std::function<void()>& queue_work) {
  return record_in_order_of(&TracedSpan::call, queue_work).on_device;
}

}  // namespace warpgauge::detail
