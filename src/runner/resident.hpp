// Stays alive for a gate, so that the program starts once and its next worker is always ready.
//
// The gate starts it with --benchmark_list_tests, and names a Unix socket in WARPGAUGE_GATE_SOCKET.
// Both sides write lines of JSON. The program greets with {"forks", "script", "sources"}. The gate
// asks with {"flags", "stdout", "stderr"}, where the last two are files, and the program answers
// with {"exit_code"}. scripts/warpgauge/drivers/resident.py is the other end.
#pragma once

#include <functional>

namespace warpgauge::detail {

/// Calls `run_once` for each request, with its flags after the program's own, until the gate hangs
/// up. Returns false at once if there is no gate. Throws Interrupted.
bool serve_gate(int argc, char** argv, const std::function<int(int, char**)>& run_once);

/// Whether another request may follow the present one.
bool serves_gate();

}  // namespace warpgauge::detail
