#include "trace/ledger.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "trace/calls.hpp"

namespace warpgauge::detail {
namespace {

Activity kernel(std::uint32_t call, std::uint64_t start_ns, std::uint64_t end_ns) {
  Activity activity{Operation::Kind::launch, start_ns, end_ns, call};
  activity.symbol = "kernel";
  activity.grid = {1, 1, 1};
  return activity;
}

void call_in(Ledger& ledger, const char* name, std::uint32_t call) {
  Account* range = ledger.enter(name);
  ledger.note_call(call);
  ledger.leave(range);
}

TEST(BusyTime, AgreesWithCountingEachNanosecond) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    BusyTime busy(64);
    std::vector<bool> covered(11'000);
    for (std::uint64_t i = 0; i < 1000; ++i) {
      const std::uint64_t start = 10 * i + random() % 100;
      const std::uint64_t end = start + random() % (1 + trial);
      busy.add(start, end);
      std::fill(covered.begin() + start, covered.begin() + end, true);
    }
    EXPECT_EQ(busy.total_ns(), std::count(covered.begin(), covered.end(), true));
  }
}

TEST(Tally, DevicesAddUpAndCopiesOfTheHostDoNot) {
  Tally tally;
  Activity elsewhere = kernel(1, 10, 20);
  elsewhere.device = 1;
  Activity upload{Operation::Kind::copy, 100, 200};
  upload.involves_host = true;
  for (const Activity& each : {kernel(1, 10, 20), kernel(1, 15, 25), elsewhere, upload}) {
    tally.add(each);
  }
  EXPECT_EQ(tally.busy_ns(), 25);
  EXPECT_EQ(tally.entries().back().operation.time_us, 0.1);
}

TEST(Tally, EndlessShapesKeepTheirCount) {
  Tally tally;
  for (unsigned grid = 1; grid <= 1000; ++grid) {
    Activity launch = kernel(grid, 1, 2);
    launch.grid[0] = grid;
    tally.add(launch);
  }
  const auto entries = tally.entries();
  ASSERT_EQ(entries.size(), Tally::kMostShapes);
  EXPECT_EQ(entries.back().operation.count, 1000 - Tally::kMostShapes + 1);
  EXPECT_EQ(entries.back().operation.grid, Extent{});
}

TEST(Ledger, WorkBelongsToTheRangeOfItsCallHoweverLateItRuns) {
  Ledger ledger("");
  call_in(ledger, "step", 1);
  ledger.note_call(2);
  call_in(ledger, "step", 3);
  for (const Activity& each :
       {kernel(3, 500, 530), kernel(2, 200, 400), kernel(1, 100, 110), kernel(1, 120, 130)}) {
    ledger.add(each);
  }
  Account& step = ledger.ranges().at("step");
  EXPECT_EQ(step.visits, 2);
  EXPECT_EQ(step.tally.busy_ns(), 50);
  EXPECT_EQ(step.span_ns, 30);
  EXPECT_EQ(ledger.whole().tally.busy_ns(), 250);
  EXPECT_EQ(ledger.whole().span_ns, 430);
}

TEST(Ledger, ARangeInsideItsNamesakeCountsOnce) {
  Ledger ledger("");
  Account* outer = ledger.enter("solve");
  call_in(ledger, "solve", 1);
  ledger.note_call(2);
  ledger.leave(outer);
  ledger.add(kernel(1, 10, 20));
  ledger.add(kernel(2, 20, 30));
  EXPECT_EQ(outer->visits, 1);
  EXPECT_EQ(outer->tally.entries().at(0).operation.count, 2);
}

TEST(Ledger, ASelectionLeavesOutAllElse) {
  Ledger ledger("step *");
  call_in(ledger, "load", 1);
  ledger.count(Operation::Kind::synchronisation);
  call_in(ledger, "step 1", 2);
  call_in(ledger, "step 2", 3);
  for (std::uint32_t call = 1; call <= 3; ++call) ledger.add(kernel(call, 100 * call, 110 * call));
  EXPECT_EQ(ledger.whole().span_ns, 50);
  EXPECT_EQ(ledger.whole().tally.entries().size(), 1);
  EXPECT_EQ(ledger.ranges().at("load").visits, 0);
}

TEST(Ledger, TheSelectionIsNeverANameTooMany) {
  Ledger ledger("last[0]");
  for (std::size_t i = 0; i <= Ledger::kMostNames; ++i)
    ledger.leave(ledger.enter(std::to_string(i)));
  EXPECT_TRUE(ledger.has_too_many_names());
  EXPECT_EQ(ledger.ranges().size(), Ledger::kMostNames);
  EXPECT_EQ(ledger.enter("last[0]"), &ledger.whole());
}

TEST(Ledger, NumbersOfCallsMayWrapAround) {
  Ledger ledger("");
  for (const std::uint32_t call : {0x7000'0000U, 0xe000'0000U, 0xffff'ffffU})
    ledger.note_call(call);
  call_in(ledger, "after", 5);
  ledger.add(kernel(0xffff'ffffU, 10, 20));
  ledger.add(kernel(5, 20, 23));
  EXPECT_EQ(ledger.ranges().at("after").tally.busy_ns(), 3);
}

TEST(Ledger, ActivitiesWithoutATimeOrARangeAreCounted) {
  Ledger ledger("");
  for (std::uint32_t call = 1; call <= Ledger::kMostPeriods + 1; ++call)
    call_in(ledger, "each", call);
  ledger.add(kernel(1, 10, 20));
  ledger.add(kernel(Ledger::kMostPeriods, 0, 0));
  ledger.add(kernel(Ledger::kMostPeriods, 10, 20));
  EXPECT_EQ(ledger.unusable(), 2);
}

TEST(Calls, AreKnownInAllTheirVariants) {
  EXPECT_EQ(call_named("cuLaunchKernelEx_ptsz"), Call::kernel);
  EXPECT_EQ(call_named("cuMemcpyBatchAsync_v2"), Call::copy);
  EXPECT_EQ(call_named("cuCtxSynchronize_v2"), Call::synchronisation);
  EXPECT_EQ(call_named("cuStreamBeginCaptureToGraph"), Call::capture_begins);
  EXPECT_EQ(call_named("cuLaunchHostFunc"), Call::other);
}

}  // namespace
}  // namespace warpgauge::detail
