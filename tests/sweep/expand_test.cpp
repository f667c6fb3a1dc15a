#include <random>
#include <set>

#include "common/errors.hpp"
#include "registered.hpp"

namespace warpgauge::detail {
namespace {

class Expand : public Registered {
 protected:
  static Names names(const Names& axes = {}) {
    std::vector<AxisOverride> overrides;
    for (const std::string& axis : axes) overrides.push_back(parse_override(axis));
    check_references(registry());
    return names_of(expand(registry(), overrides));
  }

  static void expect_mistake(const std::string& part, const Names& axes = {}) {
    try {
      names(axes);
      ADD_FAILURE() << "accepted, though it should fail with: " << part;
    } catch (const UsageError& error) {
      EXPECT_NE(std::string(error.what()).find(part), std::string::npos) << error.what();
    }
    if (axes.empty()) registry().clear();
  }
};

TEST_F(Expand, WorkloadAxesComeFirstAndWorkloadsStayTogether) {
  add("k").tune("block", {32, 64}).workload("n", {1, 2.5, "all"});
  EXPECT_EQ(names(), (Names{"k/n:1/block:32", "k/n:1/block:64", "k/n:2.5/block:32",
                            "k/n:2.5/block:64", "k/n:all/block:32", "k/n:all/block:64"}));
}

TEST_F(Expand, CompileTimeRestrictionsPruneBeforeInstantiation) {
  const auto body = [](Case& /*c*/, auto type, auto items) {
    static_assert(sizeof(type_of<decltype(type)>) * items <= 16);
  };
  register_benchmark(
      "k", body, workload<float, std::int64_t>("type"), tune<2, 4>("items"),
      where([](auto type, auto items) { return sizeof(type_of<decltype(type)>) * items <= 16; }));
  EXPECT_EQ(names(),
            (Names{"k/type:float/items:2", "k/type:float/items:4", "k/type:int64/items:2"}));
  const auto narrowed = expand(registry(), {{"type", {"int64"}}});
  ASSERT_EQ(narrowed.size(), 1);
  EXPECT_EQ(narrowed[0].variant, 2);
  expect_mistake("3 is not in it", {"items=2,3"});
}

TEST_F(Expand, OverridesReplaceOpenAxesAndFilterLists) {
  add("open").workload("n", {1}).tune("block", {32}).ship({{"block", 32}});
  add("listed").tune_list({"block", "items"}, {{32, 1}, {64, 2}});
  EXPECT_EQ(
      names({"block=64, 96,64", "n=1e6"}),
      (Names{"open/n:1000000/block:64", "open/n:1000000/block:96", "listed/block:64/items:2"}));
  for (const char* text : {"block", "=1", "block=", "block=1,,2"})
    expect_mistake("expected NAME", {text});
  for (const char* text : {"n=1.5", "n=nan", "n=1e30", "n=4k"})
    expect_mistake("whole number", {text});
}

TEST_F(Expand, MistakesNameTheBenchmarkAndTheCause) {
  add("k").tune("block", doubling(0, 8));
  expect_mistake("benchmark 'k': axis 'block' has no values");
  add("k").tune("a", {1}).workload("a", {1});
  expect_mistake("declared twice");
  add("k").tune("a", {1, 1});
  expect_mistake("registered twice");
  add("k").tune("a/b", {1});
  expect_mistake("axis name");
  add("k").tune("a", {"two\nlines"});
  expect_mistake("control character");
  add("k").tune_list({"a", "b"}, {{1}});
  expect_mistake("1 values for 2 axes");
  add("k").tune("a", {1}).where([](const Parameters& p) { return p.get("b") > 0; });
  expect_mistake("no axis 'b'");
  add("k").tune("a", {1}).where([](const Parameters& p) { return p.get("a") > 1; });
  expect_mistake("allow no configuration");
  add("k").tune("a", {1}).ship({{"a", 2}});
  expect_mistake("not in the sweep");
  add("k").tune("a", {1}).tune("b", {1, 2}).ship({{"a", 1}});
  expect_mistake("needs 'b'");
  add("k").reference_for("other");
  expect_mistake("not registered");
  add("k").tune("a", range(1, 9999)).tune("b", range(1, 9999));
  expect_mistake("more than 100000");
}

TEST_F(Expand, TheMostSpecificShippedConfigurationWins) {
  add("k")
      .workload("n", {1, 2})
      .tune("b", {1, 2, 3})
      .ship_on("H200", {{"b", 3}})
      .ship({{"n", 2}, {"b", 2}})
      .ship({{"b", 1}});
  const auto shipped_on = [](const std::string& gpu) {
    std::vector<Configuration> shipped;
    for (const Configuration& configuration : expand(registry())) {
      if (configuration.shipped_on(gpu)) shipped.push_back(configuration);
    }
    return names_of(shipped);
  };
  EXPECT_EQ(shipped_on("NVIDIA H100"), (Names{"k/n:1/b:1", "k/n:2/b:2"}));
  EXPECT_EQ(shipped_on("NVIDIA H200"), (Names{"k/n:1/b:3", "k/n:2/b:3"}));
}

TEST_F(Expand, AnySweepIsItsAxesProductLessTheRestricted) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    registry().clear();
    Benchmark benchmark = add("k").tune("first", {1, 2, 3}).where([](const Parameters& p) {
      return p.get("first") != 2;
    });
    std::size_t expected = 2;
    for (unsigned axis = random() % 4; axis > 0; --axis) {
      const Values values = range(1, 1 + static_cast<int>(random() % 4));
      const std::string name = "a" + std::to_string(axis);
      random() % 2 == 0 ? benchmark.tune(name, values) : benchmark.workload(name, values);
      expected *= values.size();
    }
    const auto configurations = expand(registry());
    ASSERT_EQ(configurations.size(), expected);
    std::set<std::string> finished;
    for (std::size_t i = 1; i < configurations.size(); ++i) {
      const std::string previous = configurations[i - 1].workload_name();
      if (previous != configurations[i].workload_name()) finished.insert(previous);
      ASSERT_EQ(finished.count(configurations[i].workload_name()), 0);
    }
  }
}

TEST_F(Expand, AnyValueSurvivesTheTripThroughItsText) {
  std::mt19937_64 random(2);
  add("k").tune("whole", {1}).tune("real", {0.5});
  for (int trial = 0; trial < 200; ++trial) {
    const auto whole = static_cast<std::int64_t>(random());
    const double real = std::lognormal_distribution<double>(0, 20)(random);
    const auto tuning = expand(registry(), {parse_override("whole=" + Value(whole).text()),
                                            parse_override("real=" + Value(real).text())})
                            .at(0)
                            .tuning;
    ASSERT_EQ(tuning.get("whole"), whole);
    ASSERT_EQ(tuning.get<double>("real"), real);
  }
}

TEST(Parameters, RefuseValuesThatDoNotFit) {
  const Parameters parameters{{"negative", -1}, {"large", 1LL << 40}, {"real", 0.5}, {"text", "x"}};
  EXPECT_EQ(parameters.get<int>("negative"), -1);
  EXPECT_THROW((void)parameters.get<std::size_t>("negative"), std::invalid_argument);
  EXPECT_THROW((void)parameters.get<int>("large"), std::invalid_argument);
  EXPECT_THROW((void)parameters.get<int>("real"), std::invalid_argument);
  EXPECT_THROW((void)parameters.get<double>("text"), std::invalid_argument);
}

}  // namespace
}  // namespace warpgauge::detail
