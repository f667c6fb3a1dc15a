// Every function needs at least one value.
#pragma once

#include <vector>

namespace warpgauge::detail {

double mean(const std::vector<double>& values);
/// Of the sample; 0 for a single value.
double standard_deviation(const std::vector<double>& values);
double standard_error(const std::vector<double>& values);
double median(std::vector<double> values);
/// The mean of the middle half. It ignores outliers like a median, but is not stuck on the event
/// timer's ticks.
double interquartile_mean(std::vector<double> values);
/// The interquartile range, scaled to equal the standard deviation of normal data.
double robust_spread(std::vector<double> values);

}  // namespace warpgauge::detail
