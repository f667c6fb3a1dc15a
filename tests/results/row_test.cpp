#include "results/row.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace warpgauge::detail {
namespace {

Row through_text(const Row& row) {
  return row_from(Json::parse(json_text(row_json(row))));
}

TEST(Row, AMeasuredRowSurvivesBeingWrittenAndRead) {
  Outcome outcome;
  outcome.timing = summarize({Round{{14, 15, 16}, {4, 4, 4}}}, false, Timer::graph);
  outcome.amounts = {1100, 0, 11};
  outcome.verification = Verification::passed;
  outcome.kernel = {{5, 6, 7}, {32, 2, 1}, 24, 16, 512, 8, 0.5, "registers", 768};
  outcome.runtime_kernel = {"key", {9, 1, 1}, {"block"}, "source", "headers"};
  outcome.counters = {{"hits", 3}, {"ratio", NAN}};
  outcome.warnings = {"careful"};
  outcome.timing.host_us = 5;
  outcome.costs = {4096, 0, 1, 2, 3, 4};
  outcome.inputs_hash = "inputs";
  outcome.outputs = {{"y", "float32", 9, "values", 1, 0.5, 0.6, {0.1, -0.2}, {0.3}}};
  const Row row = make_row(outcome, "process", 1e9);
  const Row read = through_text(row);

  EXPECT_EQ(json_text(row_json(read)), json_text(row_json(row)));
  EXPECT_EQ(read.timing.net_us, 11);
  EXPECT_FALSE(read.timing.held);
  EXPECT_EQ(read.costs.value_or(Costs()).compilations, 4);
  EXPECT_EQ(read.outputs.at(0).sketch.at(1), -0.2);
  EXPECT_EQ(read.timing.rounds.at(0).samples, 3);
  EXPECT_EQ(read.rates.share_of_peak, 0.1);
  EXPECT_TRUE(std::isnan(read.counters.at("ratio")));
  EXPECT_FALSE(row_json(read).contains("flops_per_second"));
}

TEST(Row, CountsThatNoTraceTookAreLeftOut) {
  Row row;
  row.costs = {4096};
  row.untraced_costs = true;
  EXPECT_EQ(row_json(row)["peak_memory_bytes"], 4096);
  EXPECT_FALSE(row_json(row).contains("synchronisations"));
}

TEST(Row, ATimeOutIsKnownWhateverItsMessageSays) {
  Row row = unmeasured_row(Status::failed, "timed out, says the benchmark", "process");
  EXPECT_FALSE(through_text(row).timed_out);
  row.message = "too slow";
  row.timed_out = true;
  EXPECT_TRUE(through_text(row).timed_out);
  EXPECT_EQ(through_text(row).status, Status::failed);
}

}  // namespace
}  // namespace warpgauge::detail
