// Tries a configuration again where its failure may not be the work's fault. Wrong output is always
// the work's fault.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "measure/backend.hpp"
#include "results/row.hpp"

namespace warpgauge::detail {

/// Asked for `afresh`, it uses a new process if it can. It gives nothing if it can measure no more.
using MeasureOnce = std::function<std::optional<Row>(const RunSettings& settings, bool afresh)>;

/// Remembers what it has learnt of each benchmark, so that the others of its configurations need no
/// new process.
class Doubts {
 public:
  /// `measure` must give a row when it is first called.
  Row settle(const Configuration& configuration, RunSettings settings, const MeasureOnce& measure);

 private:
  struct Lesson {
    OtherInputs other_inputs;
    std::string warning{};
  };

  std::map<const Definition*, Lesson> lessons_;
};

}  // namespace warpgauge::detail
