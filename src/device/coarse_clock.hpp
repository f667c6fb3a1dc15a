// A switch for tests: WARPGAUGE_TEST_COARSE_CLOCK=1 makes both timers read a clock that ticks every
// 1.024 µs, as that of many cards does.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace warpgauge::detail {

/// The low bits of the steady clock that the timers must not see. 0 without the switch.
inline std::uint64_t hidden_clock_bits() {
  static const char* const setting = std::getenv("WARPGAUGE_TEST_COARSE_CLOCK");
  return setting != nullptr && std::strcmp(setting, "1") == 0 ? 1023 : 0;
}

}  // namespace warpgauge::detail
