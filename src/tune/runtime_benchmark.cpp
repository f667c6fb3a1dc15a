#include "tune/runtime_benchmark.hpp"

#include "launch/compile/compiler.hpp"
#include "launch/compile/nvrtc.hpp"
#include "launch/describe/evaluate.hpp"
#include "launch/describe/expr_node.hpp"
#include "measure/case_state.hpp"

namespace warpgauge {
namespace detail {
namespace {

const LoadedKernel& load(const CaseState& state, const KernelSpec& spec) {
  const DeviceAttributes device = device_attributes(state.device);
  if (const auto reason = refusal(spec, state.parameters, device)) Case::skip(*reason);
  try {
    return load_until_exit(compile(compile_request(spec, state.parameters, device),
                                   10 * state.device.major + state.device.minor));
  } catch (const CompileError& error) {
    Case::skip(compile_skip_reason(error));
  }
}

RuntimeKernelFacts facts_of(const KernelSpec& spec, const ProblemSize& problem) {
  RuntimeKernelFacts facts{
      spec.key, problem, {}, source_hash(spec.source.text), headers_hash(spec)};
  for (const Tunable& tunable : spec.tunables) facts.tunables.push_back(tunable.name);
  return facts;
}

}  // namespace

std::string compile_skip_reason(const CompileError& error) {
  constexpr std::size_t kLongestLog = 1000;
  return "does not compile: " + std::string(error.what()).substr(0, kLongestLog);
}

std::string runtime_compiler() {
  return nvrtc().name();
}

void add_tunables(Definition& definition, const std::shared_ptr<const KernelSpec>& spec) {
  Benchmark benchmark(definition);
  for (const Tunable& tunable : spec->tunables) {
    benchmark.tune(tunable.name, tunable.values);
    definition.tables.back().open = false;  // an application could not use any other value
  }
  for (const Expr& condition : spec->restrictions) {
    if ((condition.node().inputs & kDevice) != 0) continue;
    benchmark.where([condition](const Parameters& p) { return holds(condition, {&p}); });
  }
}

void RuntimeLaunch::add(Case& c, const KernelSpec& spec, const ArgumentList& arguments,
                        const std::shared_ptr<void>& argument_owner) {
  const LoadedKernel& code = load(*c.state_, spec);
  check_arguments(spec.name, code.compiled().parameters, arguments.types, arguments.size);
  ArgumentView view(arguments.slots, arguments.size);
  process_arguments(spec, view);
  const ProblemSize problem = problem_size(spec, view);
  c.state_->outcome.runtime_kernel = facts_of(spec, problem);
  add_checked(c, spec, code, problem, arguments, argument_owner);
}

void RuntimeLaunch::add_captured(Case& c, const KernelSpec& spec, const ProblemSize& problem,
                                 const ArgumentList& arguments,
                                 const std::shared_ptr<void>& argument_owner) {
  c.state_->outcome.runtime_kernel = facts_of(spec, problem);
  c.state_->nan_equals_nan = true;  // the application's own output may hold them
  const LoadedKernel& code = load(*c.state_, spec);
  const auto& parameters = code.compiled().parameters;
  if (!std::equal(parameters.begin(), parameters.end(), arguments.slots,
                  arguments.slots + arguments.size,
                  [](const KernelParameter& wanted, const ArgumentSlot& given) {
                    return wanted.size == given.size;
                  })) {
    throw std::invalid_argument(
        "the arguments differ in number or size from the kernel's parameters");
  }
  add_checked(c, spec, code, problem, arguments, argument_owner);
}

void RuntimeLaunch::add_checked(Case& c, const KernelSpec& spec, const LoadedKernel& code,
                                const ProblemSize& problem, const ArgumentList& arguments,
                                const std::shared_ptr<void>& argument_owner) {
  const CaseState& state = *c.state_;
  const DeviceAttributes device = device_attributes(state.device);
  const ArgumentView view(arguments.slots, arguments.size);
  if (!assertions_hold(spec, state.parameters, problem, view, device)) {
    Case::skip("an assertion of the kernel does not hold");
  }
  const Geometry shape = geometry(spec, state.parameters, problem, view, device);
  c.add_launch(code.handle(), Shape(shape.grid, shape.block).shared(shape.shared_bytes),
               std::vector<void*>(arguments.addresses, arguments.addresses + arguments.size),
               argument_owner);
}

}  // namespace detail

Benchmark register_runtime_benchmark(std::string name,
                                     const std::function<KernelBuilder()>& describe,
                                     std::function<void(Case&, const RuntimeKernel&)> body) {
  detail::Definition& definition =
      detail::new_definition(std::move(name), detail::runtime_compiler());
  try {
    const auto spec = detail::make_spec(describe());
    detail::Instantiator::walk(
        definition, [spec, body = std::move(body)](Case& c) { body(c, RuntimeKernel(c, *spec)); },
        std::tuple<>{});
    detail::add_tunables(definition, spec);
  } catch (const std::exception& error) {
    definition.mistake = error.what();
  }
  return Benchmark(definition);
}

}  // namespace warpgauge
