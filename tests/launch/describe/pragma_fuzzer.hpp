#pragma once

#include <string>

namespace warpgauge::detail {

/// Reads the input as a capture if it is a JSON object, else as source with a kernel `k`. Returns
/// whether it was accepted. Any exception means that the product broke a promise.
bool check_description(const std::string& input);

}  // namespace warpgauge::detail
