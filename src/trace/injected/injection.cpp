// The library that NVIDIA's driver loads into a program through CUDA_INJECTION64_PATH.
#include <fmt/format.h>

#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <string>

#include "common/loaded_libraries.hpp"
#include "device/cuda/cubin.hpp"
#include "trace/cupti.hpp"
#include "trace/injected/books.hpp"
#include "trace/injected/card.hpp"
#include "trace/injected/ending.hpp"
#include "trace/injected/folder.hpp"
#include "trace/injected/summary.hpp"
#include "trace/kept_code.hpp"

namespace warpgauge::detail {
namespace {

using Kind = Operation::Kind;

// Neither is ever destroyed, like the books.
TraceFolder* folder = nullptr;
CUpti_SubscriberHandle subscriber = nullptr;
// Its own calls are not the program's.
thread_local bool is_finishing = false;

/// Throws if the program has shut CUPTI down, or has had the records sent to itself.
void require_own_cupti() {
  std::uint32_t is_enabled = 0;
  WARPGAUGE_CUPTI(cuptiGetCallbackState)
  (&is_enabled, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
  if (is_enabled != 0) flush_activities();
  if (is_enabled != 0 && holds_all_buffers()) return;
  throw std::runtime_error("it uses CUPTI itself, which took records away; turn off its profiler");
}

std::string whole_trace() {
  std::unique_lock lock(books().mutex);
  const std::set<CUcontext> contexts = books().contexts;
  const std::size_t launched = books().launched;
  lock.unlock();
  for (CUcontext context : contexts) wait_for(context);
  require_own_cupti();
  const std::size_t dropped = dropped_activities();
  lock.lock();
  if (const std::size_t lost = dropped + books().ledger.unusable(); lost > 0) {
    throw std::runtime_error(fmt::format("CUPTI lost {} of its records", lost));
  }
  if (books().recorded < launched) {
    throw std::runtime_error(
        fmt::format("only {} of its {} launches were recorded; does it use CUPTI itself?",
                    books().recorded, launched));
  }
  return summary_of(books());
}

void finish() {
  is_finishing = true;
  try {
    const std::string trace = whole_trace();
    kept_code().write();
    list_loaded_libraries();
    folder->write_trace(trace);
  } catch (const std::exception& error) {
    folder->write_trace(summary_of_failure(error.what()));
  }
}

/// Before the first context, which takes memory on the card. All that comes earlier, such as a
/// look at whether there is a card, can overlap with other runs' start.
void wait_for_turn() {
  static std::once_flag once;
  std::call_once(once, [] { folder->wait_for_turn(); });
}

/// Not sooner, since exit handlers run in reverse, and CUDA must not have shut down before ours.
void begin_at_first_work() {
  static std::once_flag once;
  std::call_once(once, [] {
    wait_for_turn();
    folder->create_trace();
    call_at_end(finish);
  });
}

void before_call(Call call, const CUpti_CallbackData& data) {
  const bool is_work = call == Call::kernel || call == Call::work || call == Call::copy;
  if (call == Call::context) wait_for_turn();
  if (is_work) begin_at_first_work();
  const std::lock_guard lock(books().mutex);
  books().clock.enter_driver();
  if (!is_work) return;
  books().clock.start();
  books().ledger_now().note_call(data.correlationId);
  if (data.context != nullptr) books().contexts.insert(data.context);
}

void after_call(Call call, const CUpti_CallbackData& data) {
  const CUresult result = *static_cast<const CUresult*>(data.functionReturnValue);
  const std::lock_guard lock(books().mutex);
  books().clock.leave_driver();
  // A capture that went wrong ends all the same.
  if (call == Call::capture_ends && books().captures > 0) --books().captures;
  if (result != CUDA_SUCCESS) return;
  if (call == Call::capture_begins) ++books().captures;
  if (call == Call::kernel && books().captures == 0) ++books().launched;
  if (call == Call::synchronisation) books().ledger.count(Kind::synchronisation);
  if (call == Call::allocation) books().ledger.count(Kind::allocation);
  if (call == Call::compilation) books().ledger.count_compilation();
  if (call == Call::allocation || call == Call::release || call == Call::mapping) {
    books().memory.note(data);
    books().ledger.set_memory(books().memory.net());
  }
}

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    const std::lock_guard lock(books().mutex);
    books().contexts.erase(resource.context);
    return;
  }
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
  const auto kernels = kernels_in({module.pCubin, module.cubinSize});
  kept_code().add({module.pCubin, module.cubinSize});
  const std::lock_guard lock(books().mutex);
  for (const auto& [symbol, code] : kernels) books().code[symbol][code.fingerprint] = code;
}

void on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                 const void* data) {
  if (is_finishing) return;
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
    return;
  }
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  (call.callbackSite == CUPTI_API_ENTER ? before_call : after_call)(call_numbered(id), call);
}

void on_activity(const Activity& activity) {
  const std::lock_guard lock(books().mutex);
  books().ledger.add(activity);
  if (activity.kind == Kind::launch && !activity.in_graph) ++books().recorded;
}

void subscribe() {
  subscriber = start_recording(on_callback, on_activity);
  const auto enable = [](CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    check_cupti(WARPGAUGE_CUPTI(cuptiEnableCallback)(1, subscriber, domain, id));
  };
  enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
  enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
  enable_calls(subscriber);
}

void start(const char* folder_path) {
  folder = new TraceFolder(folder_path);
  try {
    subscribe();
  } catch (const std::exception& error) {
    folder->create_trace();
    folder->write_trace(summary_of_failure(error.what()));
  }
}

}  // namespace
}  // namespace warpgauge::detail

extern "C" int InitializeInjection() {
  static std::once_flag once;
  if (const char* folder = std::getenv("WARPGAUGE_TRACE_DIR")) {
    std::call_once(once, warpgauge::detail::start, folder);
  }
  return 1;
}
