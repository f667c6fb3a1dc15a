// Checks a configuration's outputs against their references.
#pragma once

#include <string>
#include <vector>

#include "measure/case_state.hpp"

namespace warpgauge::detail {

/// A few units in the last place for reals; none for integers.
Tolerance default_tolerance(Element element);

class Verifier {
 public:
  Verifier();

  /// Queues poison into every output.
  void poison(const CaseState& state);
  /// The first launch gets one poison and later ones another: an integer's right value may equal
  /// one.
  void choose_poison(bool first_launch);
  /// Describes the first wrong element, or gives nothing. Adds to the outcome's warnings.
  std::string find_mistake(const CaseState& state);

 private:
  DeviceMemory tally_;
  int poison_byte_;
};

}  // namespace warpgauge::detail
