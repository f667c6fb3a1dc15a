// Replays the search on a space that Kernel Tuner measured in full, and prints the best time that
// each seed finds. benchmarks/performance/search_spaces.py runs it over many spaces.
#include <fmt/format.h>

#include <cstdio>
#include <fstream>
#include <map>
#include <string>

#include "common/json.hpp"
#include "search_driver.hpp"

namespace {

using namespace warpgauge::detail;

struct MeasuredSpace {
  std::vector<std::size_t> sizes;
  /// A point that is absent broke a restriction.
  std::map<Point, std::optional<double>> times;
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
  }
  return space;
}

void replay(const MeasuredSpace& measured, std::size_t budget, std::size_t seeds) {
  const SearchSpace space{
      measured.sizes, [&](const Point& point) { return measured.times.count(point) > 0; }, {}};
  const TimeOf time_of = [&](const Point& point) { return measured.times.at(point); };
  for (std::size_t seed = 0; seed < seeds; ++seed) {
    fmt::print("{}\n", best_found(space, time_of, seed, budget));
  }
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) {
    std::fputs("usage: search_replay CACHE.json EVALUATIONS SEEDS\n", stderr);
    return 2;
  }
  try {
    replay(read_cache(arguments[1]), std::stoul(arguments[2]), std::stoul(arguments[3]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "search_replay: %s: %s\n", arguments[1], error.what());
    return 2;
  }
}
