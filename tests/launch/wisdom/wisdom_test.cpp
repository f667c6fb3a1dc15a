#include <warpgauge/launch/wisdom.hpp>

#include <gtest/gtest.h>

#include <random>

#include "common/hopper.hpp"
#include "launch/wisdom/compiled_kernels.hpp"
#include "launch/wisdom/file.hpp"
#include "wisdom_directory.hpp"

namespace warpgauge {
namespace {

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

WisdomQuery at(std::int64_t x, std::int64_t y = 1) {
  return {"Mine", 90, {x, y, 1}, "", {}};
}

class WisdomTest : public testing::Test {
 protected:
  Wisdom load(const std::string& text) {
    directory.write(text);
    return Wisdom::load("scale", directory.path);
  }

  std::vector<int> skipped_lines(const Wisdom& wisdom) {
    std::vector<int> lines;
    for (const std::string& warning : wisdom.warnings()) {
      lines.push_back(std::stoi(warning.substr(directory.file().size() + 1)));
    }
    return lines;
  }

  WisdomDirectory directory;
};

TEST_F(WisdomTest, PrefersTheGpuThenTheArchitectureOverTheSize) {
  std::string text = header() + record("32", "1000", "Older", 80);
  EXPECT_EQ(load(text).select(at(1000)).match, WisdomMatch::other_gpu);
  text += record("64", "10", "Sibling");
  EXPECT_EQ(load(text).select(at(1000)).match, WisdomMatch::same_architecture);
  text += record("128", "2");
  const WisdomChoice choice = load(text).select(at(1000));
  EXPECT_EQ(choice.match, WisdomMatch::same_gpu);
  EXPECT_EQ(choice.configuration.get("block"), 128);
  EXPECT_FALSE(choice.same_size);
  EXPECT_EQ(choice.reason, directory.file() + ":4: block=128, tuned on Mine (the same GPU) at " +
                               "size 2 (the nearest to 1000)");
}

TEST_F(WisdomTest, TakesTheNearestSizeByRatio) {
  const Wisdom wisdom =
      load(header() + record("1", "1000") + record("2", "1000000") + record("3", "1000,1000") +
           record("4", "0") + record("5", "8589934592,8589934592"));
  EXPECT_EQ(wisdom.select(at(30'000)).line, 2U);
  EXPECT_EQ(wisdom.select(at(40'000)).line, 3U);
  EXPECT_EQ(wisdom.select(at(2000, 500)).line, 4U);
  EXPECT_TRUE(wisdom.select(at(0)).same_size);
  EXPECT_EQ(wisdom.select(at(1LL << 34, 1LL << 34)).line, 6U);
}

TEST_F(WisdomTest, AnUnusableRecordMasksNothing) {
  const Wisdom wisdom = load(header() + record("7") + record("64", "5", "Older", 80));
  WisdomQuery query = at(1000);
  query.usable = [](const Parameters& each) { return each.get("block") != 7; };
  EXPECT_EQ(wisdom.select(query).line, 3U);
  EXPECT_TRUE(has(wisdom.select(query).reason, "passed over 1"));
  query.usable = [](const Parameters&) { return false; };
  EXPECT_FALSE(wisdom.select(query));
}

TEST_F(WisdomTest, WarnsOfAChangedSourceAndPrefersTheCurrentOne) {
  const Wisdom wisdom =
      load(header() + record("32", "1000", "Mine", 90, R"("time":2,"source_hash":"new")") +
           record("64", "1000", "Mine", 90, R"("time":1,"source_hash":"old")"));
  WisdomQuery query = at(1000);
  EXPECT_EQ(wisdom.select(query).line, 3U);
  EXPECT_EQ(wisdom.select(query).warning, "");
  query.source_hash = "new";
  EXPECT_EQ(wisdom.select(query).line, 2U);
  EXPECT_EQ(wisdom.select(query).warning, "");
  query.source_hash = "newer";
  EXPECT_TRUE(has(wisdom.select(query).warning, "scale.wisdom:3: the kernel's source changed"));
}

TEST_F(WisdomTest, ReadsEarlyFilesAndEveryKindOfValue) {
  const Wisdom wisdom = load(
      "\xEF\xBB\xBF"
      R"({"version": "1.0", "objective": "energy", "tunable_parameters": ["a", "b", "c"]})"
      "\r\n// note\r\n# note\r\n"
      R"({"config": [true, 0.5, "half"], "problem_size": [9, 9], "energy": 3,)"
      R"( "environment": {"device_name": "Old"}})");
  EXPECT_TRUE(wisdom.warnings().empty());
  const WisdomChoice choice = wisdom.select({"Mine", 0, {9, 9, 1}, "", {}});
  EXPECT_TRUE(choice.configuration.includes({{"a", 1}, {"b", 0.5}, {"c", "half"}}));
  EXPECT_EQ(choice.match, WisdomMatch::other_gpu);
  EXPECT_TRUE(choice.same_size);
}

TEST_F(WisdomTest, EachSideOfAConflictFollowsItsOwnHeader) {
  const Wisdom wisdom =
      load("<<<<<<< HEAD\n" + header(R"("a","b")") + record("1,2", "10") + "=======\n" +
           header(R"("b","a")") + record("3,4", "20") + ">>>>>>> theirs\n\n");
  EXPECT_EQ(skipped_lines(wisdom), (std::vector{1, 4, 7}));
  EXPECT_EQ(wisdom.select(at(10)).configuration.get("a"), 1);
  EXPECT_EQ(wisdom.select(at(20)).configuration.get("a"), 4);
}

TEST_F(WisdomTest, SkipsMalformedRecords) {
  const std::string deep = std::string(20'000, '[') + std::string(20'000, ']');
  for (const std::string& line :
       {record("1,2"), record("null"), record("1", "-1"), record("1", "1,1,1,1"),
        record("1", "1.5"), record("1", "18446744073709551615"), record(deep),
        record("1", "1", std::string(70'000, 'x')), record("1", "1", "Mine", 90, R"("time":"x")"),
        std::string(R"({"config":[1],"problem_size":[1],"time":1,"environment":3})") + "\n"}) {
    const Wisdom wisdom = load(header() + line + record("64", "5", "Older"));
    EXPECT_EQ(skipped_lines(wisdom), std::vector{2}) << line.substr(0, 100);
    EXPECT_EQ(wisdom.select(at(1)).line, 3U);
  }
}

TEST_F(WisdomTest, RandomDamageToOneLineLeavesTheOthers) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::string line = record("32", "7", "Older");
    for (unsigned edits = 1 + random() % 4; edits > 0; --edits) {
      const char byte = static_cast<char>(random());
      const std::size_t position = random() % line.size();
      line.replace(position, random() % 4, 1, byte == '\n' ? ' ' : byte);
    }
    const Wisdom wisdom = load(header() + record("64", "10") + line + "\n" + record("128", "20"));
    EXPECT_EQ(wisdom.select(at(10)).configuration.get("block"), 64) << line;
    EXPECT_EQ(wisdom.select(at(20)).configuration.get("block"), 128) << line;
  }
}

TEST_F(WisdomTest, SaysWhyAFileIsNotUsed) {
  const Wisdom absent = Wisdom::load("a/b<c>", directory.path);
  EXPECT_TRUE(absent.warnings().empty());
  EXPECT_EQ(absent.select(at(1)).reason, "no a_b_c_.wisdom in '" + directory.path + "'");

  const Wisdom foreign =
      load(R"({"version":"1.0","objective":"time","key":"other","tunable_parameters":["block"]})"
           "\n" +
           record("32"));
  EXPECT_FALSE(foreign.select(at(1)));
  EXPECT_TRUE(has(foreign.warnings().at(0), R"(:1: skipped: the key is "other")"));

  std::string many_damaged = header();
  for (int line = 0; line < 500; ++line) many_damaged += "?\n";
  EXPECT_EQ(load(many_damaged).warnings().size(), 101U);
  std::filesystem::resize_file(directory.file(), detail::kMaxWisdomBytes + 1);
  EXPECT_TRUE(has(Wisdom::load("scale", directory.path).warnings().at(0), "limit of 16 MiB"));
}

TEST_F(WisdomTest, SearchesOurDirectoriesThenTheWorkingOneThenKernelLaunchers) {
  const WisdomDirectory working, theirs;
  const auto previous = std::filesystem::current_path();
  std::filesystem::current_path(working.path);
  setenv("WARPGAUGE_WISDOM", ("absent::" + directory.path).c_str(), 1);
  setenv("KERNEL_LAUNCHER_WISDOM", ("absent;absent," + theirs.path).c_str(), 1);
  const auto chosen = [] { return Wisdom::load("scale").select(at(1)).file; };

  directory.write("no header\n");
  theirs.write(header() + record("32"));
  EXPECT_EQ(chosen(), theirs.file());
  working.write(header() + record("32"));
  EXPECT_EQ(chosen(), "./scale.wisdom");
  directory.write(header() + record("32"));
  EXPECT_EQ(chosen(), directory.file());

  unsetenv("WARPGAUGE_WISDOM");
  unsetenv("KERNEL_LAUNCHER_WISDOM");
  std::filesystem::current_path(previous);
}

TEST_F(WisdomTest, ABlockComesFromWisdomThenTheDefaultThenTheHeuristic) {
  cudaFuncAttributes kernel = kernel_with(16);
  kernel.maxThreadsPerBlock = 512;
  const auto threads = [&](const std::string& text, unsigned fallback) {
    return detail::choose_block(load(text), {"scale"}, kernel, hopper(), fallback).threads;
  };
  EXPECT_EQ(threads(header() + record("1024", "1") + record("0", "1") + record("96"), 64), 96U);
  EXPECT_EQ(threads(header(R"("items","BlockSize")") + record("4,96"), 64), 96U);
  EXPECT_EQ(threads(header(R"("block_x","block_y")") + record("8,8"), 32), 32U);
  EXPECT_EQ(threads(header() + record("1024"), 0), 512U);
}

TEST(SourceHash, IsFixedAndIgnoresLineEndings) {
  EXPECT_EQ(detail::source_hash("foobar"), "85944171f73967e8");  // FNV-1a's published vector.
  EXPECT_EQ(detail::source_hash("\xEF\xBB\xBFx\r\ny"), detail::source_hash("x\ny"));
  EXPECT_NE(detail::source_hash("x\ny"), detail::source_hash("xy"));
}

}  // namespace
}  // namespace warpgauge
