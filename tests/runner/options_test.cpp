#include "runner/options.hpp"

#include <gtest/gtest.h>

#include <random>

#include "common/errors.hpp"

namespace warpgauge::detail {
namespace {

Options parse(std::vector<const char*> words) {
  words.insert(words.begin(), "bench");
  return parse_options(static_cast<int>(words.size()), words.data()).value_or(Options{});
}

TEST(Options, ValuesFollowASpaceOrAnEqualsSign) {
  const Options options = parse({"--devices", "2,0", "--cache=hot", "--axis", "a=1,2", "--axis=b=3",
                                 "--processes=9", "--processes", "3", "--benchmark_filter=-a"});
  EXPECT_EQ(options.devices, (std::vector{2, 0}));
  EXPECT_EQ(options.cache, Cache::hot);
  EXPECT_EQ(options.axes.size(), 2);
  EXPECT_EQ(options.processes, 3);
  EXPECT_EQ(options.filter, "-a");
}

TEST(Options, AnEmptyFilterMatchesEverything) {
  const Options options = parse({"--benchmark_filter=", "--benchmark_list_tests"});
  EXPECT_EQ(options.filter, "");
  EXPECT_TRUE(options.list);
  EXPECT_FALSE(parse({"--benchmark_list_tests=false"}).list);
}

TEST(Options, MinTimeTakesEveryVersionsSpelling) {
  EXPECT_EQ(parse({"--benchmark_min_time=0.25"}).settings.limits.min_seconds, 0.25);
  EXPECT_EQ(parse({"--benchmark_min_time=0.25s"}).settings.limits.min_seconds, 0.25);
  EXPECT_EQ(parse({"--benchmark_min_time=50x"}).settings.limits.min_samples, 50);
}

TEST(Options, ProfilingIsOneProcess) {
  const Options options = parse({"--profile"});
  EXPECT_TRUE(options.in_process);
  EXPECT_EQ(options.processes, 1);
  EXPECT_THROW(parse({"--profile", "--processes=2"}), UsageError);
}

TEST(Options, RefuseNonsense) {
  for (const char* flag :
       {"--processes=0", "--processes=1.5", "--timeout=0", "--timeout=nan", "--cache=warm",
        "--timer=cupti", "--events-for=(", "--sustained=-1", "--devices=0,0", "--devices=-1",
        "--benchmark_min_time=-1", "--benchmark_min_time=1.5x", "--benchmark_min_time=inf",
        "--benchmark_min_time=1ms", "--benchmark_context=key", "stray"}) {
    EXPECT_THROW(parse({flag}), UsageError) << flag;
  }
  EXPECT_THROW(parse({"--devices=0,1", "--benchmark_out=one.json"}), UsageError);
}

TEST(Options, AnyValueIsAcceptedWithinLimitsOrAUsageError) {
  std::mt19937 random(9);
  const std::string letters = "0123456789-+.,=/esxn ";
  for (int trial = 0; trial < 200; ++trial) {
    for (std::string flag :
         {"--shard=", "--axis=", "--timeout=", "--processes=", "--benchmark_min_time="}) {
      for (auto length = 1 + random() % 4; length > 0; --length)
        flag += letters[random() % letters.size()];
      try {
        const Options options = parse({flag.c_str()});
        ASSERT_TRUE(options.processes >= 1 && options.timeout_seconds > 0 &&
                    options.shard.index >= 1 && options.settings.limits.min_seconds >= 0)
            << flag;
      } catch (const UsageError& error) {
        ASSERT_NE(std::string(error.what()).find("--"), std::string::npos) << flag;
      }
    }
  }
}

}  // namespace
}  // namespace warpgauge::detail
