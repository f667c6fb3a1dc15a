// The result file's contents (docs/reference/results.md).
#pragma once

#include <string>

#include "results/results.hpp"

namespace warpgauge::detail {

Json build_document(const Results& results, const std::string& time_unit);

/// Drops the rows that an aggregate stands for.
Json aggregates_only(Json document);

/// One row of `benchmarks` a line: short to read in a diff, and quick to parse.
std::string document_json(const Json& document);

/// Google Benchmark's columns, then every other plain field.
std::string document_csv(const Json& document);

}  // namespace warpgauge::detail
