#pragma once

namespace warpgauge {

enum class Cache {
  cold,  ///< L2 is flushed before every sample.
  hot,   ///< L2 keeps what the previous sample left.
};

}  // namespace warpgauge
