#pragma once

#include <functional>
#include <memory>
#include <string>

#include "common/descriptor.hpp"

namespace warpgauge::detail {

using Turn = std::shared_ptr<const Descriptor>;

/// Waits until no other warpgauge process measures on the card, calling `on_wait` first if one
/// does. The turn lasts until the descriptor closes, so a crash gives it up. A thread that has the
/// turn gets it again, since a benchmark may time something itself.
///
/// The lock file is in $WARPGAUGE_LOCK_DIR, else /tmp. Throws UsageError if it cannot be opened.
Turn take_turn(const std::string& gpu_uuid, const std::function<void()>& on_wait);

}  // namespace warpgauge::detail
