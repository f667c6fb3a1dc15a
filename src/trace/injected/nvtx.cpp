// Receives a program's NVTX ranges. Each copy of NVTX in it loads NVTX_INJECTION64_PATH.
// CUPTI could pass them on, but not those that open before CUDA starts.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "trace/injected/books.hpp"

namespace warpgauge::detail {
namespace {

/// Guarded by the books' mutex.
struct Ranges {
  /// Each thread has a stack for each domain.
  std::map<std::pair<pthread_t, nvtxDomainHandle_t>, std::vector<Account*>> pushed;
  std::map<nvtxRangeId_t, Account*> started;
  nvtxRangeId_t last_id = 0;
  /// A handle of a string or of a domain is the address of one of these.
  std::set<std::string> texts;
};

Ranges& ranges() {
  static auto* const own = new Ranges;
  return *own;
}

std::string text_of(const char* text) {
  return text != nullptr ? text : "";
}

/// Wide names keep their ASCII characters.
std::string text_of(const wchar_t* text) {
  std::string narrow;
  for (; text != nullptr && *text != 0; ++text) narrow += (*text & ~0x7f) == 0 ? *text : '?';
  return narrow;
}

std::string text_of(const nvtxEventAttributes_t* event) {
  const int type = event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN;
  if (type == NVTX_MESSAGE_TYPE_ASCII) return text_of(event->message.ascii);
  if (type == NVTX_MESSAGE_TYPE_UNICODE) return text_of(event->message.unicode);
  if (type != NVTX_MESSAGE_TYPE_REGISTERED || event->message.registered == nullptr) return "";
  return *reinterpret_cast<const std::string*>(event->message.registered);
}

template <typename Handle, typename Text>
Handle handle_of(Text text) {
  const std::lock_guard lock(books().mutex);
  const std::string& kept = *ranges().texts.insert(text_of(text)).first;
  return reinterpret_cast<Handle>(const_cast<std::string*>(&kept));
}

template <typename Text>
nvtxStringHandle_t register_text(nvtxDomainHandle_t /*domain*/, Text text) {
  return handle_of<nvtxStringHandle_t>(text);
}

/// Like pop_in(), it gives the range's depth.
template <typename Text>
int push_in(nvtxDomainHandle_t domain, Text text) {
  const std::lock_guard lock(books().mutex);
  std::vector<Account*>& stack = ranges().pushed[{pthread_self(), domain}];
  stack.push_back(books().ledger_now().enter(text_of(text)));
  return static_cast<int>(stack.size()) - 1;
}

int pop_in(nvtxDomainHandle_t domain) {
  const std::lock_guard lock(books().mutex);
  const auto found = ranges().pushed.find({pthread_self(), domain});
  if (found == ranges().pushed.end()) return -1;
  books().ledger_now().leave(found->second.back());
  found->second.pop_back();
  const int depth = static_cast<int>(found->second.size());
  if (depth == 0) ranges().pushed.erase(found);
  return depth;
}

template <typename Text>
nvtxRangeId_t start_in(nvtxDomainHandle_t /*domain*/, Text text) {
  const std::lock_guard lock(books().mutex);
  ranges().started[++ranges().last_id] = books().ledger_now().enter(text_of(text));
  return ranges().last_id;
}

void end_in(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t id) {
  const std::lock_guard lock(books().mutex);
  if (const auto range = ranges().started.extract(id)) books().ledger_now().leave(range.mapped());
}

/// The same function, in the default domain.
template <typename Result, typename Argument, Result (*Function)(nvtxDomainHandle_t, Argument)>
Result by_default(Argument argument) {
  return Function(nullptr, argument);
}

/// The functions that are not set here do nothing.
class Module {
 public:
  Module(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &table_, &last_) == 0) table_ = nullptr;
  }

  template <typename Result, typename... Arguments>
  void set(unsigned id, Result (*function)(Arguments...)) const {
    if (table_ == nullptr || id > last_ || table_[id] == nullptr) return;
    *table_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  }

 private:
  NvtxFunctionTable table_ = nullptr;
  unsigned last_ = 0;
};

void attach(const NvtxExportTableCallbacks& callbacks) {
  using Narrow = const char*;
  using Wide = const wchar_t*;
  using Event = const nvtxEventAttributes_t*;

  const Module core(callbacks, NVTX_CB_MODULE_CORE);
  core.set(NVTX_CBID_CORE_RangePushA, by_default<int, Narrow, push_in<Narrow>>);
  core.set(NVTX_CBID_CORE_RangePushW, by_default<int, Wide, push_in<Wide>>);
  core.set(NVTX_CBID_CORE_RangePushEx, by_default<int, Event, push_in<Event>>);
  core.set(NVTX_CBID_CORE_RangePop, +[] { return pop_in(nullptr); });
  core.set(NVTX_CBID_CORE_RangeStartA, by_default<nvtxRangeId_t, Narrow, start_in<Narrow>>);
  core.set(NVTX_CBID_CORE_RangeStartW, by_default<nvtxRangeId_t, Wide, start_in<Wide>>);
  core.set(NVTX_CBID_CORE_RangeStartEx, by_default<nvtxRangeId_t, Event, start_in<Event>>);
  core.set(NVTX_CBID_CORE_RangeEnd, by_default<void, nvtxRangeId_t, end_in>);

  const Module domains(callbacks, NVTX_CB_MODULE_CORE2);
  domains.set(NVTX_CBID_CORE2_DomainRangePushEx, push_in<Event>);
  domains.set(NVTX_CBID_CORE2_DomainRangePop, pop_in);
  domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, start_in<Event>);
  domains.set(NVTX_CBID_CORE2_DomainRangeEnd, end_in);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringA, register_text<Narrow>);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringW, register_text<Wide>);
  domains.set(NVTX_CBID_CORE2_DomainCreateA, handle_of<nvtxDomainHandle_t, Narrow>);
  domains.set(NVTX_CBID_CORE2_DomainCreateW, handle_of<nvtxDomainHandle_t, Wide>);
}

}  // namespace
}  // namespace warpgauge::detail

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(table_of(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;
  warpgauge::detail::attach(*callbacks);
  return 1;
}
