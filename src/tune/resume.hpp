#pragma once

#include <filesystem>
#include <vector>

#include "output/results.hpp"

namespace warpgauge::detail {

/// What an earlier run left in `file`, as entries like `blank`; nothing if there is no such file.
/// Throws UsageError if it is damaged, or its `context` shows another job or card.
std::vector<Entry> resumed_entries(const std::filesystem::path& file, const Json& context,
                                   const Entry& blank);

}  // namespace warpgauge::detail
