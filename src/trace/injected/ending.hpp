#pragma once

namespace warpgauge::detail {

/// Has `finish` called once before this process ends: by exit, by SIGTERM if the program leaves
/// that signal alone, and by _exit if this library is preloaded. Python's multiprocessing ends its
/// workers in the last two ways. A forked child does not call it.
///
/// It runs on a thread of its own, and the process ends after half a minute without it.
void call_at_end(void (*finish)());

}  // namespace warpgauge::detail
