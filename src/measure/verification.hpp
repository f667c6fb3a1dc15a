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
  /// Changes the poison, since an integer's right value may equal the last one.
  void change_poison();
  /// Describes the first wrong element, or gives nothing. Adds to the outcome's warnings.
  std::string find_mistake(const CaseState& state);

 private:
  DeviceMemory tally_;
  int poison_byte_;
};

}  // namespace warpgauge::detail
