// Compiled kernels, kept between runs. Any number of processes may share the directory.
#pragma once

#include <optional>
#include <string>

#include "launch/compile/nvrtc.hpp"

namespace warpgauge::detail {

/// Nothing for an entry that is absent or damaged.
std::optional<NvrtcOutput> read_cached(const std::string& key);

/// Warns, once, when it cannot write.
void write_cached(const std::string& key, const NvrtcOutput& output);

}  // namespace warpgauge::detail
