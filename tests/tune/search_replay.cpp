// Replays the search on a space that Kernel Tuner measured in full, and counts the seeds for which
// it comes near the optimum.
#include <fmt/format.h>

#include <cstdio>
#include <fstream>
#include <map>
#include <string>

#include "common/json.hpp"
#include "search_driver.hpp"

namespace {

using namespace warpgauge::detail;

constexpr double kNear = 1.02;

struct MeasuredSpace {
  std::vector<std::size_t> sizes;
  /// A point that is absent broke a restriction.
  std::map<Point, std::optional<double>> times;
  double optimum = std::numeric_limits<double>::infinity();
};

MeasuredSpace read_cache(const char* path) {
  std::ifstream stream(path);
  if (!stream) throw std::runtime_error("cannot read");
  const Json cache = Json::parse(stream);
  const Json& axes = cache.at("tune_params");
  MeasuredSpace space;
  for (const Json& values : axes) space.sizes.push_back(values.size());
  for (const Json& entry : cache.at("cache")) {
    Point point;
    for (const auto& [name, values] : axes.items()) {
      const auto found = std::find(values.begin(), values.end(), entry.at(name));
      if (found == values.end()) throw std::runtime_error("an undeclared value of " + name);
      point.push_back(found - values.begin());
    }
    std::optional<double>& time = space.times[point];
    if (entry.at("time").is_number()) time = entry.at("time").get<double>();
    space.optimum = std::min(space.optimum, time.value_or(space.optimum));
  }
  return space;
}

void replay(const MeasuredSpace& measured, std::size_t budget, std::size_t first_seed,
            std::size_t seeds) {
  const SearchSpace space{
      measured.sizes, [&](const Point& point) { return measured.times.count(point) > 0; }, {}};
  const TimeOf time_of = [&](const Point& point) { return measured.times.at(point); };
  fmt::print("{} configurations, {} evaluations, seeds {} to {}\n", measured.times.size(), budget,
             first_seed, first_seed + seeds - 1);
  // One batch of the whole budget learns nothing, so it is a random search.
  for (const std::size_t batch : {std::size_t{1}, std::size_t{8}, std::size_t{16}, budget}) {
    std::size_t near = 0;
    double worst = 1;
    for (std::size_t seed = first_seed; seed < first_seed + seeds; ++seed) {
      const double ratio = best_found(space, time_of, seed, budget, batch) / measured.optimum;
      near += ratio <= kNear ? 1 : 0;
      worst = std::max(worst, ratio);
    }
    fmt::print("{:>10}: {} of {} within 2% of the optimum, the worst {:.1f}% off\n",
               batch == budget ? "random" : fmt::format("batch {}", batch), near, seeds,
               100 * (worst - 1));
  }
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 2 || count > 5) {
    std::fputs("usage: search_replay CACHE.json [EVALUATIONS=200 [FIRST_SEED=0 [SEEDS=100]]]\n",
               stderr);
    return 2;
  }
  try {
    const auto number = [&](int index, std::size_t otherwise) {
      return index < count ? std::stoul(arguments[index]) : otherwise;
    };
    replay(read_cache(arguments[1]), number(2, 200), number(3, 0), number(4, 100));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "search_replay: %s: %s\n", arguments[1], error.what());
    return 2;
  }
}
