#pragma once

#include <string>
#include <string_view>

namespace warpgauge::detail {

/// 40 hexadecimal digits. It names contents and detects damage; it is no defence against forgery.
std::string sha1(std::string_view bytes);

}  // namespace warpgauge::detail
