#pragma once

#include <deque>

#include <warpgauge/detail/definition.hpp>

namespace warpgauge::detail {

/// In registration order. A deque, because Benchmark handles point into it.
std::deque<Definition>& registry();

}  // namespace warpgauge::detail
