// NVIDIA's CUPTI, which is loaded when it is needed, so that a program starts without it.
// A failure throws std::runtime_error.
#pragma once

#include <cupti.h>

#include <cstddef>

#include "trace/activity.hpp"
#include "trace/calls.hpp"

namespace warpgauge::detail {

void* cupti_function(const char* name);
void check_cupti(CUptiResult result);

/// Makes this the process's one client of CUPTI. No callback is enabled yet. Both functions are
/// called from any thread, for as long as the process lives.
CUpti_SubscriberHandle start_recording(CUpti_CallbackFunc on_callback,
                                       void (*on_activity)(const Activity&));

/// Enables the callback for each call of the driver that means something. The runtime's calls all
/// end in those.
void enable_calls(CUpti_SubscriberHandle subscriber);
/// Of one that enable_calls() enabled.
Call call_numbered(CUpti_CallbackId id);

/// Delivers every activity so far, even those that have not ended.
void flush_activities();
/// How many records CUPTI had no room for, since the last call.
std::size_t dropped_activities();
/// Whether every buffer has come back. After a flush, one that has not went to another client.
bool holds_all_buffers();

}  // namespace warpgauge::detail

/// CUPTI's function of that name, with its own type.
#define WARPGAUGE_CUPTI(name)                                                            \
  [] {                                                                                   \
    static const auto function =                                                         \
        reinterpret_cast<decltype(&(name))>(::warpgauge::detail::cupti_function(#name)); \
    return function;                                                                     \
  }()
