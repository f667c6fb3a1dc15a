// A process's trace as JSON, which scripts/warpgauge/formats/trace.py reads.
#pragma once

#include <string>

#include "trace/injected/books.hpp"

namespace warpgauge::detail {

/// Call it once, with the books locked.
std::string summary_of(Books& books);
/// For a process whose trace is not whole.
std::string summary_of_failure(const std::string& problem);

}  // namespace warpgauge::detail
