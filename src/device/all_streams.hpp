// Events that every stream of the context takes part in.
#pragma once

#include <warpgauge/platform.hpp>

namespace warpgauge::detail {

/// True on CUDA, from driver 555 on. The other two need it.
bool can_join_streams();
/// Makes later work on every stream wait for `event`.
void make_all_streams_wait(gpu::Event event);
/// Makes `event` wait for the work queued so far on every stream.
void record_all_streams(gpu::Event event);

}  // namespace warpgauge::detail
