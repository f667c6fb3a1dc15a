#include "launch/capture/capture.hpp"

#include "launch/capture/capture_policy.hpp"
#include "launch/compile/compiler.hpp"
#include "launch/runtime/fake_cuda.hpp"
#include "launch/support/read_file.hpp"
#include "launch/support/sandbox.hpp"
#include "launch/support/sha1.hpp"

namespace warpgauge::detail {
namespace {

using std::filesystem::exists;
using namespace std::string_literals;

class Captures : public Sandbox {
 protected:
  Captures() {
    fake_cuda() = {};
    fake_cuda().on_launch = [this](void** /*arguments*/) { v[0] *= 2; };
  }

  /// Launches a new kernel with the key "k" once for each size, and returns what it printed.
  std::string launch(const std::vector<int>& sizes = {3}) {
    return stderr_of([&] {
      const WisdomKernel kernel(twice("default(64)").tuning_key("k"));
      for (const int size : sizes) kernel(size, v.data());
    });
  }

  static std::string text_of(const char* path) { return read_file(path, 1 << 20).value(); }

  std::vector<float> v = std::vector<float>(100, 1);
};

TEST_F(Captures, HoldTheKernelAndItsArgumentsBeforeAndAfter) {
  setenv("WARPGAUGE_CAPTURE", "1", 1);
  setenv("WARPGAUGE_CAPTURE_DIR", "new/folder", 1);
  EXPECT_HOLDS(launch({3, 3}), "captured k in new/folder/k_3.json");
  EXPECT_EQ(fake_cuda().launches, 2);
  EXPECT_EQ(files_in("new/folder").size(), 3U);

  const Capture capture = read_capture("new/folder/k_3.json");
  EXPECT_EQ(capture.key, "k");
  EXPECT_EQ(capture.problem_size, (ProblemSize{3, 1, 1}));
  EXPECT_EQ(capture.arguments.at(0).type, "int");
  EXPECT_EQ(capture.arguments.at(0).scalar, bytes_of<int>({3}));
  const CapturedArgument& array = capture.arguments.at(1);
  EXPECT_EQ(array.type, "float*");
  EXPECT_EQ(array.contents.value().read(), bytes_of<float>({1, 1, 1}));
  EXPECT_EQ(array.reference.value().read(), bytes_of<float>({2, 1, 1}));
  EXPECT_HOLDS(text_of("new/folder/k_3.json"), "\"file_hash\": \"" + array.contents->hash);
  const CompileRequest request = compile_request(*capture.spec, {{"threads", 128}}, {});
  EXPECT_EQ(compile(request, 90)->parameters.size(), 2U);
}

TEST_F(Captures, CompileElsewhereWithTheHeadersThatTheApplicationFound) {
  write("src/k.cu",
        "#include \"near.h\"\n#include <far.h>\n__global__ void k(Near, Far, Flagged, Ahead) {}");
  write("src/near.h", "#include <flagged.h>\nusing Near = int;");
  write("far.h", "using Far = float;");
  write("inc/flagged.h", "using Flagged = int;");
  write("inc/ahead.h", "using Ahead = int;");
  KernelBuilder builder("k", "src/k.cu");
  builder.problem_size(1).compiler_flags("-Iinc").include_header("ahead.h");
  const std::string in_application = headers_hash(*make_spec(builder));
  const WisdomKernel kernel(builder);
  kernel.capture_next_launch("out");
  kernel(1, 1.0F, 1, 1);
  std::filesystem::current_path("out");
  const Capture capture = read_capture("k_1.json");
  EXPECT_EQ(compile(compile_request(*capture.spec, {}, {}), 90)->parameters.size(), 4U);
  EXPECT_EQ(headers_hash(*capture.spec), in_application);
}

TEST_F(Captures, VariablesChooseTheKernels) {
  const auto captures = [&](const std::string& variable, const char* value) {
    setenv(variable.c_str(), value, 1);
    launch();
    unsetenv(variable.c_str());
    return std::filesystem::remove("k_3.json");
  };
  for (const char* value : {"true", "TRUE", "*", "k", "a,k*", "a|*k;b", "a, k "}) {
    EXPECT_TRUE(captures("WARPGAUGE_CAPTURE", value)) << value;
  }
  for (const char* value : {"", "0", "false", "kk", "?", "[k]"}) {
    EXPECT_FALSE(captures("WARPGAUGE_CAPTURE", value)) << value;
  }
  EXPECT_TRUE(captures("KERNEL_LAUNCHER_CAPTURE", "k"));
  EXPECT_TRUE(captures("KERNEL_LAUNCHER_TUNE", "k"));

  write("k.wisdom", twice_wisdom("k", "Fake 0", {{3, 64}}));
  EXPECT_FALSE(captures("WARPGAUGE_CAPTURE", "k"));
  EXPECT_TRUE(captures("WARPGAUGE_CAPTURE_FORCE", "k"));
  for (const char* name : {"CAPTURE_FORCE", "FORCE_CAPTURE", "TUNE_FORCE", "FORCE_TUNE"}) {
    EXPECT_TRUE(captures("KERNEL_LAUNCHER_"s + name, "1")) << name;
  }
}

TEST_F(Captures, APatternMayLeaveOutNamespaces) {
  setenv("WARPGAUGE_CAPTURE", "k", 1);
  EXPECT_TRUE(CapturePolicy("a::b::k").active());
  EXPECT_FALSE(CapturePolicy("a::bk").active());
}

TEST_F(Captures, WisdomFromAnotherSourceDoesNotCountAsTuned) {
  std::string wisdom = twice_wisdom("k", "Fake 0", {{3, 64}});
  write("k.wisdom", wisdom.insert(wisdom.rfind("\"time\""), R"("source_hash":"old",)"));
  setenv("WARPGAUGE_CAPTURE", "k", 1);
  EXPECT_HOLDS(launch(), "captured k");
  EXPECT_HOLDS(launch(), "delete it");
}

TEST_F(Captures, ADeclaredBufferMayBeNullptr) {
  const WisdomKernel kernel(twice("default(64)"));
  kernel.capture_next_launch();
  kernel(3, nullptr);
  EXPECT_EQ(read_capture("twice_3.json").arguments.at(1).scalar, std::string(sizeof(void*), '\0'));
}

TEST_F(Captures, LaunchesCanBeSkipped) {
  setenv("WARPGAUGE_CAPTURE", "k", 1);
  setenv("KERNEL_LAUNCHER_SKIP", "2", 1);
  launch({3, 3, 3});
  EXPECT_EQ(read_capture("k_3.json").arguments.at(1).contents.value().read(),
            bytes_of<float>({4, 1, 1}));

  setenv("WARPGAUGE_CAPTURE_SKIP", "-1", 1);
  EXPECT_HOLDS(launch({4}), "not a count");
  EXPECT_FALSE(exists("k_4.json"));
}

TEST_F(Captures, AreBoundedInNumber) {
  setenv("WARPGAUGE_CAPTURE", "k", 1);
  const CapturePolicy other("other");
  EXPECT_FALSE(other.active());
  CapturePolicy policy("k");
  for (std::uint64_t size = 0; size < kMaxCapturedSizes; ++size) {
    EXPECT_TRUE(policy.claim({size, 1, 1}, false));
  }
  EXPECT_FALSE(policy.claim({100, 1, 1}, false));
  EXPECT_FALSE(policy.active());
}

TEST_F(Captures, AreNeverOverwritten) {
  write("out/k_3.json", "mine");
  setenv("WARPGAUGE_CAPTURE_FORCE", "k", 1);
  setenv("KERNEL_LAUNCHER_DIR", "out", 1);
  EXPECT_HOLDS(launch(), "exists");
  // As if another process had been quicker.
  EXPECT_FALSE(write_capture("out/k_3.json", *make_spec(twice()), {3, 1, 1}, {},
                             {{"float*", true, "abcd"}}));
  EXPECT_EQ(text_of("out/k_3.json"), "mine");
  EXPECT_EQ(files_in("out").size(), 1U);
}

TEST_F(Captures, ThatFailLeaveTheLaunchAlone) {
  setenv("WARPGAUGE_CAPTURE", "k", 1);
  fake_cuda().recording_graph = true;
  EXPECT_HOLDS(launch(), "CUDA graph");
  fake_cuda().recording_graph = false;
  write("file", "");
  setenv("WARPGAUGE_CAPTURE_DIR", "file/out", 1);
  EXPECT_HOLDS(launch(), "cannot write");
  EXPECT_EQ(fake_cuda().launches, 2);
}

TEST_F(Captures, NeedTheLengthOfEveryPointerButANullOne) {
  const KernelSource source =
      KernelSource::text("__global__ void k(const float*, float*, int*) {}");
  const WisdomKernel kernel(KernelBuilder("k", source).problem_size(2, 3).tuning_key("a/b"));
  kernel.capture_next_launch("out");
  EXPECT_HOLDS(stderr_of([&] { kernel(v.data(), v.data(), nullptr); }), "length of argument 1");

  kernel.capture_next_launch("out");
  const auto in_place = counted(v.data(), 2);
  EXPECT_HOLDS(stderr_of([&] { kernel(in_place, in_place, nullptr); }), "overlap");
  const std::vector<CapturedArgument> arguments = read_capture("out/a_b_2x3.json").arguments;
  EXPECT_EQ(arguments.at(0).contents.value().path, arguments.at(1).contents.value().path);
  EXPECT_FALSE(arguments.at(0).reference);
  EXPECT_TRUE(arguments.at(1).reference);
  EXPECT_EQ(arguments.at(2).scalar, std::string(8, '\0'));
}

TEST_F(Captures, MistakesNameTheFileAndTheField) {
  setenv("WARPGAUGE_CAPTURE", "k", 1);
  launch();
  const auto refusal = [&](const std::string& text) {
    write("bad.json", text);
    return message_of<std::invalid_argument>([] { read_capture("bad.json"); });
  };
  const auto edited = [&](const std::string& from, const std::string& to) {
    std::string text = text_of("k_3.json");
    return text.replace(text.rfind(from), from.size(), to);
  };
  EXPECT_HOLDS(message_of<std::invalid_argument>([] { read_capture("no.json"); }), "no such file");
  EXPECT_HOLDS(refusal("{"), "bad.json: not a capture");
  EXPECT_HOLDS(refusal("[]"), "'arguments'");
  EXPECT_HOLDS(refusal(std::string(100'000, '[')), "nested too deeply");
  EXPECT_HOLDS(refusal(edited("\"array\"", "\"list\"")), "arguments[1]: 'kind'");
  EXPECT_HOLDS(refusal(edited("\"data\": [", "\"data\": [256,")), "arguments[0]: 'data'");
  EXPECT_HOLDS(refusal(edited(".bin", ".gone")), "is missing");
  EXPECT_HOLDS(refusal(edited("\"file\": \"", "\"file\": \"../")), "beside the capture");

  const BufferFile file = read_capture("k_3.json").arguments.at(1).contents.value();
  write(file.path, "other");
  EXPECT_HOLDS(message_of<std::invalid_argument>([&] { return file.read(); }), "SHA-1");
}

TEST_F(Captures, GzipBuffersAreRead) {
  // gzip.compress(b"abc", mtime=0)
  const std::string packed =
      "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\x4b\x4c\x4a\x06\x00\xc2\x41\x24\x35\x03\x00\x00\x00"s;
  const BufferFile file{"a.bin.gz", sha1("abc")};
  write(file.path, packed);
  EXPECT_EQ(file.read(), "abc");
  write(file.path, packed.substr(0, 16));
  EXPECT_HOLDS(message_of<std::invalid_argument>([&] { return file.read(); }), "damaged");
}

}  // namespace
}  // namespace warpgauge::detail
