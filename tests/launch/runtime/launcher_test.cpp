#include <cstdint>
#include <thread>

#include "common/hopper.hpp"
#include "launch/compile/compiler.hpp"
#include "launch/runtime/fake_cuda.hpp"
#include "launch/support/sandbox.hpp"

struct Pair {
  int first;
  int second;
};

namespace warpgauge {
namespace {

class Launcher : public Sandbox {
 protected:
  Launcher() { cuda = {}; }

  static KernelBuilder taking(const std::string& parameters, const std::string& before = "") {
    return KernelBuilder("k",
                         KernelSource::text(before + "\n__global__ void k(" + parameters + ") {}"))
        .grid_size(1);
  }

  FakeCuda& cuda = fake_cuda();
  float* const v = nullptr;
};

TEST_F(Launcher, GridAndBlockFollowFromTheProblem) {
  const Kernel kernel(twice(), {{"threads", 128}});
  cuda.on_launch = [](void** arguments) { EXPECT_EQ(*static_cast<int*>(arguments[0]), 1000); };
  kernel.launch(cudaStreamPerThread, 1000, v);
  EXPECT_EQ(cuda.block.x, 128U);
  EXPECT_EQ(cuda.grid.x, 8U);
  EXPECT_EQ(cuda.stream, cudaStreamPerThread);
  kernel(0, v);
  EXPECT_EQ(cuda.launches, 1);
}

TEST_F(Launcher, RefusesConfigurationsOutsideTheSpace) {
  EXPECT_HOLDS(message_of<std::invalid_argument>([] { Kernel(twice(), {{"thread", 64}}); }),
               "no tunable 'thread'");
  EXPECT_HOLDS(message_of<std::invalid_argument>([&] { Kernel(twice(), {{"threads", 7}})(1, v); }),
               "threads=7");
}

TEST_F(Launcher, ChecksTypesAndCountEvenWhenWarm) {
  const Kernel kernel(taking("int, float*"));
  const auto refusal = [&](auto... arguments) {
    return message_of<std::invalid_argument>([&] { kernel(arguments...); });
  };
  kernel(1, v);
  EXPECT_EQ(refusal(1), "cannot launch k(int, float*): it takes 2 arguments, and got 1");
  EXPECT_HOLDS(refusal(), "got 0");
  EXPECT_HOLDS(refusal(1, v, 2), "got 3");
  EXPECT_HOLDS(refusal(1.0F, v), "argument 1 is float, not int");
  EXPECT_HOLDS(refusal(std::size_t{1}, v), "argument 1 is unsigned long, not int");
  EXPECT_HOLDS(refusal(1, static_cast<double*>(nullptr)), "argument 2 is double*, not float*");
  EXPECT_HOLDS(refusal(1, static_cast<const float*>(v)), "argument 2 is float const*");
  EXPECT_EQ(cuda.launches, 1);
}

TEST_F(Launcher, AcceptsWhatMeansTheSame) {
  Kernel(
      taking("const float*, void*, int*, float*, long long, Pair", "struct Pair { int a, b; };"))(
      v, v, nullptr, counted(v, 0), std::int64_t{1}, Pair{1, 2});
  Kernel(taking(""))();
  float** const batch = nullptr;
  float (*const rows)[4] = nullptr;
  Kernel(taking("const float* const*, const float (*)[4]"))(batch, rows);
  EXPECT_EQ(cuda.launches, 3);
  EXPECT_THROW(Kernel(taking("const float**"))(batch), std::invalid_argument);
  EXPECT_THROW(Kernel(taking("float (*)[3]"))(rows), std::invalid_argument);
  const Kernel other_layout(taking("Pair", "struct Pair { int a; };"));
  EXPECT_HOLDS(message_of<std::invalid_argument>([&] { other_layout(Pair{}); }),
               "8 bytes here and 4 in the kernel");
}

TEST_F(Launcher, ArgumentProcessorsChangeOnlyTheKernelsCopy) {
  const Kernel kernel(
      taking("int").argument_processor([](ArgumentView& all) { all.set(0, all.get<int>(0) + 1); }));
  int received = 0;
  cuda.on_launch = [&](void** arguments) { received = *static_cast<int*>(arguments[0]); };
  const int given = 5;
  kernel(given);
  EXPECT_EQ(received, 6);
}

TEST_F(Launcher, ACallbackIsAskedAtEveryLaunch) {
  std::uint64_t size = 0;
  KernelBuilder builder("k", KernelSource::text("__global__ void k() {}"));
  const Kernel kernel(
      builder.problem_size([&](const ArgumentView&) { return ProblemSize{++size, 1, 1}; }));
  kernel();
  kernel();
  EXPECT_EQ(cuda.grid.x, 2U);
}

TEST_F(Launcher, AssertionsAreCheckedEvenWhenWarm) {
  const Kernel kernel(taking("int").assertion(arg(0) % 2 == 0));
  kernel(2);
  EXPECT_THROW(kernel(3), std::invalid_argument);
}

TEST_F(Launcher, OptsIntoSharedMemoryUpToTheLimit) {
  const Kernel kernel(taking("int").shared_memory(arg(0)));
  kernel(48 * 1024);
  EXPECT_EQ(cuda.shared_bytes_opted_in, 0);
  kernel(100'000);
  EXPECT_EQ(cuda.shared_bytes, 100'000U);
  EXPECT_GE(cuda.shared_bytes_opted_in, 100'000);
  EXPECT_HOLDS(message_of<std::invalid_argument>([&] { kernel(300'000); }), "allows 232448");
}

TEST_F(Launcher, AFailedLaunchNamesTheKernel) {
  cuda.launch_result = cudaErrorLaunchOutOfResources;
  EXPECT_HOLDS(message_of<CudaError>([&] { Kernel{twice()}(1, v); }), "launching twice<float>");
}

TEST_F(Launcher, WithoutWisdomTheDeclaredDefaultElseOccupancyChooses) {
  const KernelChoice declared = WisdomKernel(twice("default(128)")).prepare(1000, v);
  EXPECT_EQ(declared.chosen_by, ChosenBy::defaults);
  EXPECT_EQ(declared.configuration.get("threads"), 128);

  const KernelChoice heuristic = WisdomKernel(twice()).prepare(1000, v);
  EXPECT_EQ(heuristic.chosen_by, ChosenBy::occupancy);
  EXPECT_EQ(heuristic.configuration.get("threads"), 256);
  EXPECT_HOLDS(heuristic.reason, "occupancy");

  cuda.max_threads_per_block = 128;
  EXPECT_EQ(WisdomKernel(twice()).prepare(1000, v).configuration.get("threads"), 128);
  EXPECT_EQ(cuda.launches, 0);
}

TEST_F(Launcher, WisdomChoosesForEachSizeAndDevice) {
  write("k.wisdom", twice_wisdom("k", "Fake 0", {{100, 64}, {100'000, 128}}));
  const WisdomKernel kernel(twice().tuning_key("k"));
  kernel(90'000, v);
  EXPECT_EQ(cuda.block.x, 128U);
  kernel(200, v);
  EXPECT_EQ(cuda.block.x, 64U);
  const KernelChoice choice = kernel.prepare(100, v);
  EXPECT_EQ(choice.chosen_by, ChosenBy::wisdom);
  EXPECT_EQ(choice.record.line, 2U);
  EXPECT_EQ(choice.record.match, WisdomMatch::same_gpu);

  const void* for_first_device = cuda.kernel;
  cuda.device = 1;
  kernel(200, v);
  EXPECT_NE(cuda.kernel, for_first_device);
  EXPECT_EQ(kernel.prepare(100, v).record.match, WisdomMatch::other_gpu);
}

TEST_F(Launcher, AnAssertionSetsARecordAsideForThatLaunchAlone) {
  write("k.wisdom", twice_wisdom("k", "Fake 0", {{100, 128}}));
  KernelBuilder builder = taking("int");
  const Expr threads = builder.tune("threads", {64, 128}, 64);
  builder.problem_size(100).block_size(threads).assertion(arg(0) % threads == 0);
  for (const std::vector<int>& strides : {std::vector{128, 64, 128}, std::vector{64, 128}}) {
    const WisdomKernel kernel(builder);
    for (const int stride : strides) {
      kernel(stride);
      EXPECT_EQ(cuda.block.x, static_cast<unsigned>(stride));
    }
  }
}

TEST_F(Launcher, RecordsThatCannotLaunchArePassedOver) {
  write("w/k.wisdom",
        twice_wisdom("k", "Fake 0", {{100, 7}, {101, 256}, {102, 64}}) + "<<<<<<< HEAD\n");
  cuda.max_threads_per_block = 128;
  const WisdomKernel kernel(twice().tuning_key("k"), Wisdom::load("k", "w"));
  const std::string warnings = stderr_of([&] { kernel(100, v); });
  EXPECT_EQ(cuda.block.x, 64U);
  EXPECT_HOLDS(warnings, "k.wisdom:3: skipped: cannot launch");
  EXPECT_HOLDS(warnings, "k.wisdom:5");
  EXPECT_HOLDS(warnings, "7 is not among the values of 'threads'");
  EXPECT_EQ(stderr_of([&] { kernel(99, v); }), "");
}

TEST_F(Launcher, WarnsOnceThatTheSourceChanged) {
  std::string wisdom = twice_wisdom("k", "Fake 0", {{100, 64}});
  write("k.wisdom",
        wisdom.insert(wisdom.rfind("\"time\""), R"("source_hash":"0123456789abcdef",)"));
  const WisdomKernel kernel(twice().tuning_key("k"));
  EXPECT_HOLDS(stderr_of([&] { kernel(100, v); }), "changed");
  EXPECT_EQ(stderr_of([&] { kernel(200, v); }), "");
}

TEST_F(Launcher, WarnsThatAHeaderChangedUnlessTheRecordIsSilentOnHeaders) {
  const auto described = [] { return twice().tuning_key("k").include_header("helper.h"); };
  const auto warnings = [&] { return stderr_of([&] { WisdomKernel{described()}(100, v); }); };
  write("helper.h", "int one();");
  const std::string silent = twice_wisdom("k", "Fake 0", {{100, 64}});
  const std::string field =
      R"("headers_hash":")" + detail::headers_hash(*detail::make_spec(described())) + "\",";
  write("k.wisdom", std::string(silent).insert(silent.rfind("\"time\""), field));
  EXPECT_EQ(warnings(), "");
  write("helper.h", "int two();");
  EXPECT_HOLDS(warnings(), "k.wisdom:2: the kernel's headers changed");
  EXPECT_EQ(cuda.block.x, 64U);
  write("k.wisdom", silent);
  EXPECT_EQ(warnings(), "");
}

TEST_F(Launcher, AWarmLaunchAllocatesNothing) {
  const KernelBuilder plain = pragma_kernel("blur", BLUR_SOURCE);
  KernelBuilder with_callbacks = plain;
  with_callbacks.argument_processor([](ArgumentView& all) { all.set_count(2, 1); })
      .problem_size([](const ArgumentView& all) {
        return ProblemSize{static_cast<std::uint64_t>(all.get<int>(0)), 1, 1};
      });
  for (const KernelBuilder& builder : {plain, with_callbacks}) {
    const WisdomKernel kernel(builder);
    unsigned short* pixels = nullptr;
    const auto allocations_of_two_sizes = [&] {
      const std::size_t before = cuda.allocations;
      for (const int width : {100, 200}) kernel(width, 50, pixels, pixels);
      return cuda.allocations - before;
    };
    EXPECT_GT(allocations_of_two_sizes(), 0U);
    EXPECT_EQ(allocations_of_two_sizes(), 0U);
  }
}

TEST_F(Launcher, ThreadsLaunchMoreSizesThanAreRemembered) {
  const WisdomKernel kernel(twice("default(64)"));
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (unsigned blocks = 1; blocks < 5000; ++blocks) {
        kernel(static_cast<int>(64 * blocks), v);
        ASSERT_EQ(fake_cuda().grid.x, blocks);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(Launcher, TheRegistryDescribesEachKernelOnce) {
  KernelRegistry registry;
  int descriptions = 0;
  for (const char* descriptor : {"a", "b", "a"}) {
    registry.get(descriptor, [&] { return ++descriptions, twice(); })(1, v);
  }
  EXPECT_EQ(descriptions, 2);

  write("k.cu", "#pragma kernel problem_size(1)\ntemplate <class T> __global__ void k(T) {}");
  registry.pragma("k", "k.cu", {"int"})(1);
  registry.pragma("k", "k.cu", {"float"})(1.0F);
  std::filesystem::remove("k.cu");
  registry.pragma("k", "k.cu", {"int"})(1);
  EXPECT_EQ(cuda.launches, 6);
}

TEST_F(Launcher, TheExampleHasAHundredConfigurations) {
  const auto spec = detail::make_spec(pragma_kernel("blur", BLUR_SOURCE));
  int count = 0;
  for (const Value& x : spec->tunables.at(0).values) {
    for (const Value& y : spec->tunables.at(1).values) {
      for (const Value& rows : spec->tunables.at(2).values) {
        count += allowed(*spec, {{"block_x", x}, {"block_y", y}, {"rows", rows}},
                         detail::device_attributes(hopper()));
      }
    }
  }
  EXPECT_EQ(count, 100);
}

}  // namespace
}  // namespace warpgauge
