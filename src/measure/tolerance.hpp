// How near an output must be to its reference. Nothing here touches a GPU.
#pragma once

#include <optional>

#include <warpgauge/case.hpp>

namespace warpgauge::detail {

/// What a benchmark said of a check. What it left out is the default.
struct AskedCheck {
  std::optional<double> absolute{};
  std::optional<double> relative{};
  /// Where set, it replaces both.
  std::optional<double> relative_norm{};
};

/// Of a reference's finite elements.
struct Scale {
  double root_mean_square = 0;
  double largest = 0;
};

/// A few units in the last place for reals; none for integers. The absolute part shrinks for a
/// reference of small values, so an output of zeros never passes for one that has others.
Tolerance default_tolerance(Element element, Scale reference);

}  // namespace warpgauge::detail
