#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace warpgauge::detail {

/// Ordered, because axes are stored in declared order.
using Json = nlohmann::ordered_json;

/// Strict JSON whatever users' texts hold: invalid UTF-8 is replaced, and NaN becomes null.
inline std::string json_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace warpgauge::detail
