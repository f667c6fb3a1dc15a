#include "device/clock_rate.hpp"

#include <cmath>
#include <stdexcept>

#include "common/stopwatch.hpp"
#include "device/resources.hpp"
#include "device/timing_kernels.hpp"

namespace warpgauge::detail {
namespace {

constexpr int kFirstGlimpses = 8;
// Rounding to two digits forgives 0.5%.
constexpr double kMostError = 0.003;
constexpr double kGiveUpSeconds = 1;

double doubt(const ClockGlimpse& glimpse) {
  return (glimpse.latest_seconds - glimpse.earliest_seconds) / 2;
}

double moment(const ClockGlimpse& glimpse) {
  return glimpse.earliest_seconds + doubt(glimpse);
}

}  // namespace

std::uint64_t steady_rate_from(const std::function<ClockGlimpse()>& glimpse) {
  ClockGlimpse first = glimpse();
  for (int i = 1; i < kFirstGlimpses; ++i) {
    if (const ClockGlimpse next = glimpse(); doubt(next) < doubt(first)) first = next;
  }
  ClockGlimpse last{};
  double seconds = 0;
  do {
    last = glimpse();
    seconds = moment(last) - moment(first);
  } while (seconds < kGiveUpSeconds && doubt(first) + doubt(last) >= kMostError * seconds);

  const double rate = 1e-6 * static_cast<double>(last.ticks - first.ticks) / seconds;
  if (last.ticks < first.ticks || rate < 1) {
    throw std::runtime_error("its steady clock does not run; a newer runtime may cure that");
  }
  const double unit = std::pow(10, std::floor(std::log10(rate)) - 1);
  return std::llround(std::round(rate / unit) * unit);
}

std::uint64_t measure_steady_rate() {
  const PinnedMemory memory = allocate_pinned(sizeof(std::uint64_t));
  auto* stamp = static_cast<std::uint64_t*>(memory.get());
  const Stopwatch host;
  return steady_rate_from([&] {
    const double earliest_seconds = host.seconds();
    queue_stamp(stamp, timed_stream());
    wait_for(timed_stream(), "reading the GPU's clock");
    return ClockGlimpse{*stamp, earliest_seconds, host.seconds()};
  });
}

}  // namespace warpgauge::detail
