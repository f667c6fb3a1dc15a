// Users keep captures and wisdom, so what version 0.1.0 wrote must open, with the same digests.
// That version wrote the files in released/. The times in the wisdom are made up.
#include <numeric>

#include "launch/capture/capture.hpp"
#include "launch/compile/compiler.hpp"
#include "launch/support/sandbox.hpp"

namespace warpgauge::detail {
namespace {

using ReleasedFiles = Sandbox;

TEST_F(ReleasedFiles, TheCaptureOpensAndItsBuffersMatchTheirDigests) {
  const Capture capture = read_capture(RELEASED_DIRECTORY "/scale_100.json");
  EXPECT_EQ(capture.problem_size, (ProblemSize{100, 1, 1}));
  EXPECT_EQ(capture.arguments.at(0).scalar, bytes_of<int>({100}));

  const BufferFile before = capture.arguments.at(1).contents.value();
  const BufferFile after = capture.arguments.at(1).reference.value();
  EXPECT_EQ(before.hash, "913283ec8502ba1423d38a7ea62cb8e492e87b23");
  EXPECT_EQ(after.hash, "719af9ff2c12cb6d9a9a6ac8e7b3ac250dd9de2e");
  std::vector<float> values(100);
  std::iota(values.begin(), values.end(), 0.0F);
  EXPECT_EQ(before.read(), bytes_of(values));
  for (float& value : values) value *= 2;
  EXPECT_EQ(after.read(), bytes_of(values));

  const CompileRequest request = compile_request(*capture.spec, {{"threads", 128}}, {});
  EXPECT_EQ(compile(request, 90)->parameters.size(), 2U);
}

TEST_F(ReleasedFiles, TheWisdomStillRecognisesItsKernel) {
  const Capture capture = read_capture(RELEASED_DIRECTORY "/scale_100.json");
  WisdomQuery query;
  query.problem_size = {100, 1, 1};
  query.source_hash = source_hash(capture.spec->source.text);
  query.headers_hash = headers_hash(*capture.spec);
  EXPECT_EQ(query.source_hash, "b4d3cdf7cf9fecb7");
  EXPECT_EQ(query.headers_hash, "292ec510798b9fab");

  const Wisdom wisdom = Wisdom::load("scale", RELEASED_DIRECTORY);
  EXPECT_TRUE(wisdom.warnings().empty());
  const WisdomChoice choice = wisdom.select(query);
  EXPECT_EQ(choice.configuration.get("threads"), 128);
  EXPECT_EQ(choice.warning, "");
}

}  // namespace
}  // namespace warpgauge::detail
