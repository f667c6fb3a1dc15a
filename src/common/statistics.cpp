#include "common/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

namespace warpgauge::detail {
namespace {

double quantile_of_sorted(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const double below = sorted[static_cast<std::size_t>(position)];
  const double above = sorted[static_cast<std::size_t>(std::ceil(position))];
  return below + (above - below) * (position - std::floor(position));
}

}  // namespace

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double standard_deviation(const std::vector<double>& values) {
  if (values.size() < 2) return 0;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

double standard_error(const std::vector<double>& values) {
  return standard_deviation(values) / std::sqrt(static_cast<double>(values.size()));
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return quantile_of_sorted(values, 0.5);
}

double huber_mean(std::vector<double> values, double least_reach) {
  constexpr int kSteps = 20;
  std::sort(values.begin(), values.end());
  // Rounded so that one outlier among three values does not widen the range.
  const std::size_t outer = (values.size() + 1) / 4;
  const double reach =
      std::max((values[values.size() - 1 - outer] - values[outer]) / 2, least_reach);
  double centre = quantile_of_sorted(values, 0.5);
  for (int step = 0; step < kSteps; ++step) {
    double pull = 0;
    for (const double value : values) pull += std::clamp(value - centre, -reach, reach);
    centre += pull / static_cast<double>(values.size());
  }
  return centre;
}

double robust_spread(std::vector<double> values) {
  constexpr double kNormalInterquartileRange = 1.349;
  std::sort(values.begin(), values.end());
  return (quantile_of_sorted(values, 0.75) - quantile_of_sorted(values, 0.25)) /
         kNormalInterquartileRange;
}

Typical typical(const std::vector<double>& values) {
  constexpr double kStrayDistances = 10;
  constexpr double kNearestStray = 0.01;
  constexpr std::size_t kProcessesPerStray = 5;

  std::vector<double> logs = values;
  for (double& each : logs) each = std::log(each / values.front());
  const double centre = median(logs);
  std::vector<double> distances = logs;
  for (double& each : distances) each = std::abs(each - centre);
  const double reach = std::max(kNearestStray, kStrayDistances * median(distances));
  std::vector<double> near;
  std::copy_if(logs.begin(), logs.end(), std::back_inserter(near),
               [&](double each) { return std::abs(each - centre) <= reach; });
  if ((logs.size() - near.size()) * kProcessesPerStray <= logs.size()) logs = near;
  const double value = values.front() * std::exp(mean(logs));
  return {value, value * standard_error(logs)};
}

}  // namespace warpgauge::detail
