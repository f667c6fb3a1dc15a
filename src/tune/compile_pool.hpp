// Compiles ahead of the worker, which then finds each kernel in the cache on disk.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "launch/describe/spec.hpp"
#include "runner/child.hpp"

namespace warpgauge::detail {

/// It uses processes, because NVRTC's threads take turns at parsing, which is most of the work
/// for a kernel with large headers. They start when needed, and are killed with the pool.
class CompilePool {
 public:
  CompilePool(const KernelSpec& spec, const cudaDeviceProp& device, int jobs);

  /// Configurations compile in the order given. Those that share their code compile once.
  void add(const Parameters& configuration);
  /// Why a configuration that was added must be skipped, or nothing. Throws Interrupted.
  std::string wait(const Parameters& configuration);

 private:
  /// A request, and once it is answered, the reason to skip.
  using Tasks = std::map<Json, std::optional<std::string>>;
  struct Sent {
    Tasks::iterator task;
    std::size_t compiler;
  };

  [[nodiscard]] Json request_for(const Parameters& configuration) const;
  void send(const Sent& sent);
  void send_ahead();
  void receive_oldest();

  const KernelSpec& spec_;
  DeviceAttributes device_;
  int architecture_;
  std::vector<std::unique_ptr<Child>> compilers_;
  std::size_t next_compiler_ = 0;
  Tasks tasks_;
  std::deque<Tasks::iterator> unsent_;
  std::deque<Sent> unanswered_;
};

/// A compiler's side, until the pool hangs up.
void serve_compilations(Channel& channel, const Json& first, const KernelSpec& spec);

}  // namespace warpgauge::detail
