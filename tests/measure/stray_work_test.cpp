#include "measure/stray_work.hpp"

#include <gtest/gtest.h>

namespace warpgauge::detail {
namespace {

constexpr std::uint32_t kGiven = 7;
constexpr std::uint32_t kOther = 8;

TracedSpan span(std::uint32_t stream, std::uint64_t start_us, std::uint64_t end_us) {
  TracedSpan made{1000 * start_us, 1000 * end_us, stream};
  made.operation.time_us = static_cast<double>(end_us - start_us);
  return made;
}

/// The marks run at 100 and 200 µs.
double stray_us_of(std::vector<TracedSpan> work) {
  work.insert(work.begin(), span(kGiven, 100, 101));
  work.push_back(span(kGiven, 200, 201));
  work.front().operation.kernel.symbol = work.back().operation.kernel.symbol = "mark_in_trace";
  return stray_us_in(work);
}

TEST(StrayWork, IsWhatRunsOutsideTheMarksOnAnotherStream) {
  EXPECT_EQ(stray_us_of({span(kGiven, 102, 110), span(kOther, 111, 199)}), 0);
  EXPECT_EQ(stray_us_of({span(kGiven, 102, 110), span(kOther, 20, 23)}), 3);
  EXPECT_EQ(stray_us_of({span(kOther, 198, 204)}), 6);
}

TEST(StrayWork, ANegligiblePartAndATraceWithoutMarksAreLetOff) {
  EXPECT_EQ(stray_us_of({span(kGiven, 102, 198), span(kOther, 20, 21)}), 0);
  EXPECT_EQ(stray_us_in({span(kOther, 20, 23)}), 0);
}

}  // namespace
}  // namespace warpgauge::detail
