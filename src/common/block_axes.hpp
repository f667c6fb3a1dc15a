// Which axes give the size of a thread block.
#pragma once

#include <array>
#include <string>

#include <warpgauge/parameters.hpp>

namespace warpgauge::detail {

/// The axes for x, y and z. A name is empty where there is none.
using BlockAxes = std::array<std::string, 3>;

/// Those that the harness launches with: `block_x`, `block_y` and `block_z`, or else `block`.
BlockAxes launch_block_axes(const Parameters& parameters);

/// The same, or else those with another usual name, such as `BLOCK_SIZE_X` or `tpb`.
BlockAxes block_axes(const Parameters& parameters);

}  // namespace warpgauge::detail
