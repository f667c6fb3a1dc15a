#pragma once

#include <string>
#include <vector>

namespace warpgauge::detail {

/// Aligns cells to the right, and the last column to the left. The first row is the heading;
/// columns with nothing under it are left out.
std::string text_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace warpgauge::detail
