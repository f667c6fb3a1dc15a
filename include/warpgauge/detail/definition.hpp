// What a registration stores. Not public: use Benchmark.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <warpgauge/cache.hpp>
#include <warpgauge/parameters.hpp>

namespace warpgauge {
class Case;
}

namespace warpgauge::detail {

using Body = std::function<void(Case&)>;

enum class Role { workload, tuning };

struct Axis {
  std::string name;
  Role role;
};

/// Axes that vary together: each row has one value per axis. A sweep is the product of its tables.
struct AxisTable {
  std::vector<Axis> axes;
  std::vector<Values> rows;
  /// Whether the body accepts values beyond those in `rows`.
  bool open = false;
};

struct Selector {
  std::string label;
  Parameters settings;
};

struct Definition {
  std::string name;
  std::string compiler;
  /// The first table holds the compile-time axes, if any; bodies[i] is instantiated for its row i.
  std::vector<AxisTable> tables;
  std::vector<Body> bodies;
  std::vector<std::function<bool(const Parameters&)>> restrictions;
  Cache cache = Cache::cold;
  /// Whether the occupancy heuristic's block gets a row.
  bool heuristic = true;
  /// Each label is a part of a GPU's name, or empty for every GPU.
  std::vector<Selector> shipped;
  std::vector<Selector> marks;
  std::vector<std::string> reference_for;
  /// Found while registering, when nothing can be reported yet.
  std::string mistake;
};

}  // namespace warpgauge::detail
