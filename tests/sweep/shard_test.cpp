#include "sweep/shard.hpp"

#include <map>
#include <random>

#include "common/errors.hpp"
#include "registered.hpp"

namespace warpgauge::detail {
namespace {

using Shards = Registered;

TEST_F(Shards, PartitionAnySweepByWholeWorkloadsWithTheirReferences) {
  std::mt19937 random(3);
  const auto some = [&] { return range(1, 1 + static_cast<int>(random() % 5)); };
  for (int trial = 0; trial < 50; ++trial) {
    registry().clear();
    for (const char* name : {"a", "b", "c"}) add(name).workload("n", some()).tune("block", some());
    add("library").workload("n", some()).reference_for("a").reference_for("b");
    const auto all = expand(registry());
    const int count = 1 + static_cast<int>(random() % 7);

    std::map<std::string, int> owners;
    std::size_t taken = 0;
    for (int index = 1; index <= count; ++index) {
      for (const Configuration& own : take_shard(all, {index, count})) {
        const std::string unit =
            own.definition->name == "c" ? own.workload_name() : path_of(own.workload);
        ASSERT_EQ(owners.emplace(unit, index).first->second, index);
        ++taken;
      }
    }
    ASSERT_EQ(taken, all.size());
  }
}

TEST_F(Shards, BalanceByConfigurations) {
  add("large").tune("block", range(1, 6));
  add("small").workload("n", range(1, 6));
  EXPECT_EQ(take_shard(expand(registry()), {2, 2}).size(), 6);
}

TEST_F(Shards, CountFromOne) {
  EXPECT_EQ(parse_shard("2/30").index, 2);
  EXPECT_EQ(parse_shard("2/30").count, 30);
  for (const char* text : {"0/2", "3/2", "1/0", "-1/2", "1", "1/2/3", "a/b", "", "1/99999999999"}) {
    EXPECT_THROW(parse_shard(text), UsageError) << text;
  }
}

}  // namespace
}  // namespace warpgauge::detail
