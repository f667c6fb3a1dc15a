#include "launch/describe/spec_json.hpp"

#include "support.hpp"

namespace warpgauge::detail {
namespace {

Json example_capture() {
  KernelBuilder builder("ns::k", KernelSource::text("code", "k.cu"));
  const Expr threads = builder.tune("threads", {64, 128, 256}, {}, {1, 2, 1});
  const Expr type = builder.tune("type", {"float", "int"}, "int");
  builder.restriction(threads >= device_attribute("WARP_SIZE") * 4)
      .assertion(problem_size_x() % threads == 0)
      .problem_size(arg(0))
      .block_size(threads, arg(1) * 2)
      .shared_memory(ifelse(type == "int", threads, arg(1)))
      .template_args(type, Expr(2) * 4)
      .define("SCALE", 2.0)
      .compiler_flags("-lineinfo")
      .include_header(KernelSource::text("text", "mine.h"))
      .include_header("cuda_fp16.h");
  const auto spec = make_spec(builder);
  TestArguments values(384, 3);
  return {{"key", "key"},
          {"problem_size", {384, 1, 1}},
          {"config_space", config_space_json(*spec, values.view())},
          {"kernel", kernel_json(*spec, values.view())}};
}

TEST(SpecJson, WritesWhatKernelLauncherReads) {
  const Json capture = example_capture();
  EXPECT_EQ(capture["config_space"]["parameters"][0].dump(),
            R"({"name":"threads","values":[64,128,256],"priors":[1.0,2.0,1.0],"default":64,)"
            R"("default_declared":false})");
  const Json& kernel = capture["kernel"];
  EXPECT_EQ(kernel["block_size"].dump(),
            R"([{"operator":"parameter","operands":["threads"]},6,1])");
  EXPECT_EQ(kernel["template_args"].dump(), R"([{"operator":"parameter","operands":["type"]},8])");
  EXPECT_EQ(kernel["shared_memory"]["operator"], "select");
  EXPECT_EQ(kernel["shared_memory"]["operands"][1], 3);
  EXPECT_EQ(kernel["headers"].dump(),
            R"([{"file":"mine.h","content":"text"},{"file":"cuda_fp16.h","content":null}])");
}

TEST(SpecJson, ReadsWhatItWrites) {
  const auto spec = spec_from_json(Json::parse(json_text(example_capture())));
  const Parameters configuration = {{"threads", 128}, {"type", "float"}};
  EXPECT_EQ(spec->key, "key");
  EXPECT_FALSE(spec->tunables[0].default_declared);
  EXPECT_TRUE(spec->tunables[1].default_declared);
  EXPECT_EQ(shape_of(*spec, configuration, {}), "3,1,1 / 128,6,1 / 3");
  for (const int threads : {64, 128, 256}) {
    EXPECT_EQ(allowed(*spec, {{"threads", threads}, {"type", "int"}}, test_device()),
              threads == 128);
  }
  const CompileRequest request = compile_request(*spec, configuration, test_device());
  EXPECT_EQ(request.name_expression, "ns::k<float, 8>");
  EXPECT_EQ(request.file_name, "k.cu");
  EXPECT_EQ(request.options,
            (std::vector<std::string>{"-lineinfo", "-DSCALE=2.0", "--pre-include=mine.h",
                                      "--pre-include=cuda_fp16.h"}));
}

TEST(SpecJson, ReadsSourceFilesAndTruthValues) {
  const auto spec = spec_from_json(Json::parse(R"({"key": "k", "problem_size": [8],
      "config_space": {"parameters": [{"name": "on", "values": [false, true], "default": true}]},
      "kernel": {"name": "k", "file": "twice.txt", "block_size": [{"operator": "+", "operands": [4]}],
                 "grid_size": [2]}})"),
                                   SEED_DIRECTORY);
  EXPECT_NE(spec->source.text.find("__global__"), std::string::npos);
  EXPECT_EQ(default_configuration(*spec).get("on"), 1);
  EXPECT_EQ(shape_of(*spec, {}, {}), "2,1,1 / 4,1,1 / 0");
}

TEST(SpecJson, NamesTheBadField) {
  const auto read_with = [](const char* pointer, const std::string& value) {
    Json capture = example_capture();
    capture[Json::json_pointer(pointer)] = Json::parse(value);
    return spec_from_json(capture);
  };
  EXPECT_REFUSED(read_with("/kernel/name", "null"), "kernel: name: missing");
  EXPECT_REFUSED(read_with("/problem_size", "[-1]"), "problem_size: expected whole numbers");
  EXPECT_REFUSED(read_with("/kernel/grid_size", "[1,1,1,1]"), "grid_size: expected one to three");
  EXPECT_REFUSED(read_with("/kernel/shared_memory", "18446744073709551615"), "overflow");
  EXPECT_REFUSED(read_with("/kernel/shared_memory", R"({"operator":"^","operands":[1,2]})"),
                 "shared_memory: there is no operator '^'");
  EXPECT_REFUSED(read_with("/kernel/grid_size/0", R"({"operator":"problem_size","operands":[3]})"),
                 "0, 1 or 2");
  EXPECT_REFUSED(read_with("/config_space/parameters/0/name", R"("other")"),
                 "no tunable 'threads'");

  for (const char* sign : {"-", "+"}) {
    std::string deep;
    for (int i = 0; i < 5'000; ++i)
      deep.append(R"({"operator":")").append(sign) += R"(","operands":[)";
    deep += "1";
    for (int i = 0; i < 5'000; ++i) deep += "]}";
    EXPECT_REFUSED(read_with("/kernel/shared_memory", deep), "nested more than 100");
  }
}

}  // namespace
}  // namespace warpgauge::detail
