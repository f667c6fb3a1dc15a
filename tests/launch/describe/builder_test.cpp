#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "launch/compile/nvrtc.hpp"
#include "support.hpp"

namespace warpgauge::detail {
namespace {

using Strings = std::vector<std::string>;

KernelBuilder blank() {
  return {"k", KernelSource::text("")};
}

TEST(Builder, YieldsCodeThatCompiles) {
  KernelBuilder builder("ns::k", KernelSource::text(R"(
    namespace ns { template <typename T, int items, bool wide> __global__ void k(T*) {
      static_assert(items == 4 && wide && BLOCK_SIZE_X == 64 && TILE == 256 && FROM_HEADER == 7);
      static_assert(sizeof(SCALE) == sizeof(double) && sizeof(T) == 2);
    } })"));
  const Expr items = builder.tune("items", {1, 4}, 4);
  const Expr block = builder.tune_block_size({64, 128})[0];
  builder.template_types<const unsigned short>()
      .template_args(items, items > 1)
      .define("TILE", 0)
      .define("TILE", items * block)
      .define("SCALE", 2.0)
      .compiler_flags("--std=c++17", ifelse(items == 1, "--use_fast_math", ""))
      .include_header(KernelSource::text("#define FROM_HEADER 7", "seven.h"));
  const auto spec = make_spec(builder);
  const CompileRequest request = compile_request(*spec, default_configuration(*spec), {});
  EXPECT_EQ(request.name_expression, "ns::k<unsigned short const, 4, 1>");
  EXPECT_EQ(request.options,
            (Strings{"--std=c++17", "-DBLOCK_SIZE_X=64", "-DBLOCK_SIZE_Y=1", "-DBLOCK_SIZE_Z=1",
                     "-DTILE=256", "-DSCALE=2.0", "--pre-include=seven.h"}));
  EXPECT_FALSE(run_nvrtc(request).code.empty());
  EXPECT_EQ(block_tunable(*spec), &spec->tunables[1]);
}

TEST(Builder, DerivesTheLaunch) {
  KernelBuilder builder = blank();
  const auto [n, m, data, scale] = args<4>();
  const Expr threads = builder.tune("threads", {64, 128});
  builder.problem_size(n, m).block_size(threads, 2).shared_memory(threads * scale);
  builder.buffer(data, n * m);
  TestArguments values(1000, 5U, kPointer, 4);
  const auto spec = make_spec(builder);
  EXPECT_EQ(shape_of(*spec, {{"threads", 128}}, values.view()), "8,3,1 / 128,2,1 / 512");
  EXPECT_EQ(buffer_counts(*spec, values.view())[2], 5000U);
  EXPECT_EQ(arguments_read(*spec), (std::vector<std::size_t>{0, 1, 3}));
  EXPECT_EQ(block_tunable(*spec), nullptr);
  EXPECT_EQ(shape_of(*spec, {{"threads", 64}}, TestArguments(0, 1, kPointer, 0).view()),
            "0,1,1 / 64,2,1 / 0");
  EXPECT_REFUSED(problem_size(*spec, TestArguments(-1, 1).view()), "`arg0` is -1");
  EXPECT_REFUSED(shape_of(*spec, {{"threads", 64}}, TestArguments(1LL << 40, 1, 0, 0).view()),
                 "the grid size");
  EXPECT_REFUSED(buffer_counts(*spec, TestArguments(1, 1, 1).view()), "no pointer");

  builder.grid_divisors(threads * 4);
  EXPECT_EQ(shape_of(*make_spec(builder), {{"threads", 64}}, values.view()),
            "4,5,1 / 64,2,1 / 256");
  builder.grid_size(device_attribute("MULTIPROCESSOR_COUNT"), problem_size_y());
  EXPECT_EQ(shape_of(*make_spec(builder), {{"threads", 64}}, values.view()),
            "132,5,1 / 64,2,1 / 256");
}

TEST(Builder, AppliesConventionalNames) {
  KernelBuilder builder = blank();
  builder.tune("block_size", {32});
  builder.tune("BLOCK_SIZE_Z", {2});
  builder.tune("grid_div_x", {100});
  builder.tune("grid_size_y", {7});
  EXPECT_REFUSED(shape_of(*make_spec(builder), default_configuration(*make_spec(builder)), {}),
                 "no problem_size is declared");
  const auto spec = make_spec(builder.problem_size(1001, 1, 5));
  EXPECT_EQ(shape_of(*spec, default_configuration(*spec), {}), "11,7,3 / 32,1,2 / 0");
}

TEST(Builder, RunsCallbacks) {
  KernelBuilder builder = blank();
  builder.problem_size(
      [](const ArgumentView& view) { return ProblemSize{view.get<unsigned>(0), 1, 1}; });
  builder.argument_processor([](ArgumentView& view) {
    view.set(0, view.get<unsigned>(0) * 2);
    view.set_count(1, 9);
  });
  const auto spec = make_spec(builder);
  TestArguments values(21U, kPointer);
  ArgumentView view = values.view();
  process_arguments(*spec, view);
  EXPECT_EQ(problem_size(*spec, view), (ProblemSize{42, 1, 1}));
  EXPECT_EQ(buffer_counts(*spec, view)[1], 9U);
}

TEST(Builder, JudgesConfigurations) {
  KernelBuilder builder = blank();
  const Expr threads = builder.tune("threads", {64, 128, 2048});
  builder.restriction(threads <= device_attribute("MAX_THREADS_PER_BLOCK"));
  builder.problem_size(192).assertion(problem_size_x() % builder["threads"] == 0);
  const auto spec = make_spec(builder);
  const DeviceAttributes device = test_device();
  EXPECT_TRUE(allowed(*spec, {{"threads", 128}, {"n", 5}}, device));
  EXPECT_FALSE(allowed(*spec, {{"threads", 2048}}, device));
  EXPECT_FALSE(allowed(*spec, {{"threads", 65}}, device));
  EXPECT_EQ(refusal(*spec, {{"threads", 2048}}, device),
            "the restriction `threads <= DEVICE_MAX_THREADS_PER_BLOCK` does not hold");
  EXPECT_EQ(refusal(*spec, {}, device), "'threads' has no value");
  EXPECT_TRUE(assertions_hold(*spec, {{"threads", 64}}, {192, 1, 1}, {}, device));
  EXPECT_REFUSED(shape_of(*spec, {{"threads", 128}}, {}), "the assertion");
}

TEST(Builder, RefusesMistakesAtOnce) {
  KernelBuilder builder = blank();
  const Expr a = builder.tune("a", {1, 2});
  EXPECT_REFUSED(builder.tune("a", {1}), "declared twice");
  EXPECT_REFUSED(builder.tune("b", {}), "no values");
  EXPECT_REFUSED(builder.tune("b", {1, 1}), "lists 1 twice");
  EXPECT_REFUSED(builder.tune("b", {1, 2}, 3), "not among its values");
  EXPECT_REFUSED(builder.tune("b", {1, 2}, {}, {1}), "one prior");
  EXPECT_REFUSED(builder.problem_size(a), "cannot depend on a tunable");
  EXPECT_REFUSED(builder.restriction(arg(0) > a), "cannot depend on a kernel argument");
  EXPECT_REFUSED(builder.template_args(problem_size_x()), "cannot depend on the problem size");
  EXPECT_REFUSED(builder.buffer(a, 1), "a buffer is a kernel argument");
  EXPECT_REFUSED(builder.define("a b"), "cannot name a macro");
  EXPECT_REFUSED(blank().block_size(a), "no tunable 'a'");
  EXPECT_EQ(make_spec(builder)->tunables.size(), 1U);
}

TEST(Source, IsFoundThroughEitherVariable) {
  const std::filesystem::path directory =
      testing::TempDir() + "warpgauge-source-" + std::to_string(getpid());
  std::filesystem::create_directory(directory);
  std::ofstream(directory / "found.cu") << "\xEF\xBB\xBFone\r\ntwo";
  EXPECT_REFUSED(read_source("found.cu"), "cannot find the kernel source found.cu");
  for (const char* variable : {"WARPGAUGE_INCLUDE", "KERNEL_LAUNCHER_INCLUDE"}) {
    setenv(variable, ("/absent;" + directory.string()).c_str(), 1);
    EXPECT_EQ(read_source("found.cu").text, "one\ntwo");
    unsetenv(variable);
  }
  std::filesystem::resize_file(directory / "found.cu", kMaxSourceBytes + 1);
  EXPECT_REFUSED(read_source("found.cu", directory), "larger than the limit of 16 MiB");
  std::filesystem::remove_all(directory);
  EXPECT_REFUSED(read_source(KernelSource::text(std::string("a\0", 2))), "zero byte");
}

}  // namespace
}  // namespace warpgauge::detail
