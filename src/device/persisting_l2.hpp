// CUDA's settings for lines that persist in the L2 cache. HIP has none.
#pragma once

#include <cstddef>
#include <optional>

#include <warpgauge/shape.hpp>

namespace warpgauge::detail {

/// How much of L2 is set aside for them now, or nothing if the card has no such lines.
std::optional<std::size_t> persisting_l2_bytes();

/// Undoes the benchmark's settings, back to `usual_bytes`. Returns whether it had any.
/// `by_launch` says that a launch may have had a setting of its own, which leaves no trace.
bool reset_persisting_l2(std::size_t usual_bytes, bool by_launch);

/// Whether the launch has a setting of its own.
bool asks_to_persist(const Shape& shape);

}  // namespace warpgauge::detail
