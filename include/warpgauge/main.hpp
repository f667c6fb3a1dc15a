#pragma once

namespace warpgauge {

/// Runs the registered benchmarks as the command line asks, and returns the exit code.
/// Workers are this program started again, so code before the call runs once in each of them: it
/// must register the same benchmarks every time, and leave the GPU alone.
int run(int argc, char** argv);

}  // namespace warpgauge
