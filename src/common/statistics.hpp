// Every function needs at least one value.
#pragma once

#include <vector>

namespace warpgauge::detail {

double mean(const std::vector<double>& values);
/// Of the sample; 0 for a single value.
double standard_deviation(const std::vector<double>& values);
double standard_error(const std::vector<double>& values);
double median(std::vector<double> values);
/// Huber's mean: a value further from it than `least_reach`, or than half the interquartile range
/// if that is more, counts as if it lay at that distance.
double huber_mean(std::vector<double> values, double least_reach);
/// The interquartile range, scaled to equal the standard deviation of normal data.
double robust_spread(std::vector<double> values);

struct Typical {
  double value;
  /// Its standard error.
  double error;
};
/// Of several processes' positive values: the geometric mean of those that are no strays. It must
/// agree with scripts/warpgauge/model/estimator.py.
Typical typical(const std::vector<double>& values);

}  // namespace warpgauge::detail
