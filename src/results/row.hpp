// What one process found out about one configuration, and its fields in the result file.
#pragma once

#include <string>

#include "common/json.hpp"
#include "measure/outcome.hpp"

namespace warpgauge::detail {

/// Each is 0 where the amount is unknown or the time is below the resolution.
struct Rates {
  double bytes_per_second = 0;
  double share_of_peak = 0;
  double flops_per_second = 0;
  double items_per_second = 0;
};

struct Row : Outcome {
  std::string process_id;
  Rates rates{};
  /// All that its worker spent on it.
  double wall_seconds = 0;
  /// The supervisor ended the process, so a longer limit might let it finish.
  bool timed_out = false;
};

Row make_row(Outcome outcome, std::string process_id, double peak_bytes_per_second);
/// A row of a configuration that was skipped or failed.
Row unmeasured_row(Status status, std::string message, std::string process_id);

/// Times are in microseconds. docs/reference/results.md describes the fields.
Json row_json(Row row);
/// The same, with what a worker tells its supervisor and no file holds.
Json reply_json(Row row);
Json operation_json(Operation operation);
/// Throws Json::exception if a field has the wrong type.
Row row_from(const Json& fields);

}  // namespace warpgauge::detail
