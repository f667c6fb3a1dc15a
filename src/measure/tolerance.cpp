#include "measure/tolerance.hpp"

#include <algorithm>

namespace warpgauge::detail {
namespace {

struct Precision {
  /// For values near 1.
  Tolerance usual;
  /// The distance between the smallest values.
  double step = 0;
};

Precision precision_of(Element element) {
  if (element.encoding == Encoding::bfloat) return {{1e-3, 1.6e-2}, 0x1p-133};
  if (element.encoding == Encoding::e4m3) return {{0x1p-9, 0x1p-3}, 0x1p-9};
  if (element.encoding == Encoding::e5m2) return {{0x1p-16, 0x1p-2}, 0x1p-16};
  if (element.encoding != Encoding::ieee) return {};
  if (element.bytes == 2) return {{1e-4, 2e-3}, 0x1p-24};
  if (element.bytes == 4) return {{1e-6, 1e-5}, 0x1p-149};
  return {{1e-14, 1e-12}, 0x1p-1074};
}

}  // namespace

Tolerance default_tolerance(Element element, Scale reference) {
  auto [tolerance, step] = precision_of(element);
  if (reference.largest == 0) return tolerance;
  // An element near zero is often the difference of typical ones, and has their rounding errors.
  const double of_typical = std::min(10 * tolerance.relative, 0.25) * reference.root_mean_square;
  const double of_rounding = std::min(step, reference.largest / 2);
  tolerance.absolute = std::min(tolerance.absolute, std::max(of_typical, of_rounding));
  return tolerance;
}

}  // namespace warpgauge::detail
