#include "tune/compile_pool.hpp"

#include "launch/compile/compiler.hpp"
#include "tune/runtime_benchmark.hpp"

namespace warpgauge::detail {
namespace {

/// Enough to keep a compiler busy behind a slow one, and few enough for its socket.
constexpr std::size_t kRequestsPerCompiler = 8;

std::string skip_reason(const CompileRequest& request, int architecture) {
  try {
    compile(request, architecture);
    return {};
  } catch (const CompileError& error) {
    return compile_skip_reason(error);
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

CompilePool::CompilePool(const KernelSpec& spec, const cudaDeviceProp& device, int jobs)
    : spec_(spec),
      device_(device_attributes(device)),
      architecture_(10 * device.major + device.minor),
      compilers_(jobs) {}

/// Text instead of a request says why there is none.
Json CompilePool::request_for(const Parameters& configuration) const {
  try {
    const CompileRequest request = compile_request(spec_, configuration, device_);
    return {{"compile", request.name_expression},
            {"options", request.options},
            {"architecture", architecture_}};
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

void CompilePool::add(const Parameters& configuration) {
  const auto [task, is_new] = tasks_.try_emplace(request_for(configuration));
  if (task->first.is_string()) {
    task->second = task->first.get<std::string>();
  } else if (is_new) {
    unsent_.push_back(task);
    send_ahead();
  }
}

std::string CompilePool::wait(const Parameters& configuration) {
  const std::optional<std::string>& reason = tasks_.at(request_for(configuration));
  while (!reason) {
    receive_oldest();
    send_ahead();
  }
  return *reason;
}

void CompilePool::send(const Sent& sent) {
  std::unique_ptr<Child>& compiler = compilers_[sent.compiler];
  if (!compiler) compiler = std::make_unique<Child>();
  compiler->channel().send(sent.task->first);
}

void CompilePool::send_ahead() {
  while (!unsent_.empty() && unanswered_.size() < kRequestsPerCompiler * compilers_.size()) {
    send(unanswered_.emplace_back(Sent{unsent_.front(), next_compiler_++ % compilers_.size()}));
    unsent_.pop_front();
  }
}

void CompilePool::receive_oldest() {
  const Sent oldest = unanswered_.front();
  unanswered_.pop_front();
  std::unique_ptr<Child>& compiler = compilers_[oldest.compiler];
  if (const std::optional<Json> reply = compiler->channel().receive()) {
    oldest.task->second = reply->at("skip").get<std::string>();
    return;
  }
  oldest.task->second = "does not compile: the compiler " + compiler->finish();
  compiler.reset();
  for (const Sent& lost : unanswered_) {
    if (lost.compiler == oldest.compiler) send(lost);
  }
}

void serve_compilations(Channel& channel, const Json& first, const KernelSpec& spec) {
  CompileRequest request = header_request(spec);
  for (std::optional<Json> asked = first; asked; asked = channel.receive()) {
    asked->at("compile").get_to(request.name_expression);
    asked->at("options").get_to(request.options);
    channel.send({{"skip", skip_reason(request, asked->at("architecture").get<int>())}});
  }
}

}  // namespace warpgauge::detail
