#pragma once

#include <filesystem>
#include <vector>

#include "results/results.hpp"

namespace warpgauge::detail {

/// What an earlier run left in `file`, as entries like `blank`; nothing if there is no such file.
/// `context` takes that run's date. Throws UsageError if the file is damaged or of another job.
std::vector<Entry> resumed_entries(const std::filesystem::path& file, Json& context,
                                   const Entry& blank);

}  // namespace warpgauge::detail
