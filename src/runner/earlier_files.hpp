// Keeps a run from destroying the results of another.
#pragma once

#include <filesystem>

#include "common/json.hpp"
#include "sweep/shard.hpp"

namespace warpgauge::detail {

/// Whether the file belongs to a job on another card of this model: one that has written it since
/// `started`, or with `finished_too`, one that completed with the same program. `context` is ours.
bool belongs_to_other_card(const std::filesystem::path& file, const Json& context,
                           std::filesystem::file_time_type started, bool finished_too);

/// Whether warpgauge wrote it as a result file.
bool is_result_file(const std::filesystem::path& file);
/// Whether it begins as the output of a benchmark program does, ours or Google Benchmark's, in any
/// format.
bool is_benchmark_output(const std::filesystem::path& file);
/// Throws UsageError if `file` or its backup holds something that `is_ours` does not know.
void require_replaceable(const std::filesystem::path& file,
                         bool (*is_ours)(const std::filesystem::path&));

/// Where the last good contents of `file` wait until a new run has completed.
std::filesystem::path backup_of(const std::filesystem::path& file);
/// Call it before an incomplete run first replaces `file`. Throws UsageError.
void back_up(const std::filesystem::path& file);

/// From a result file, or those in a folder. It reads them once, so that a gate's shard stays the
/// same. Throws UsageError.
const Durations& earlier_durations(const std::filesystem::path& results);

}  // namespace warpgauge::detail
