// A program on pretend_cuda, whose arguments are its steps:
//
//   NAME:US[:TIMES[:BLOCK]]   launches a kernel       idle:US    leaves the GPU idle
//   push:NAME  pop            an NVTX range           sync       waits for the GPU
//   start:NAME  end           one in a domain         drop  profile
//   alloc:MIB  free           device memory           module[:CUBIN]  loads code
//   fork ... _exit|term|kill  a child's steps         exit:STATUS  sh:COMMAND
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <sstream>
#include <string>

#include "pretend_cuda.hpp"

namespace {

nvtxRangeId_t start_range(const char* name) {
  nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t event{};
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered = nvtxDomainRegisterStringA(domain, name);
  return nvtxDomainRangeStartEx(domain, &event);
}

void launch(const std::string& symbol, const char* numbers) {
  std::istringstream stream(numbers);
  double us = 0;
  int times = 1;
  int block = 256;
  char colon = 0;
  stream >> us >> colon >> times >> colon >> block;
  for (int i = 0; i < times; ++i) pretend::launch(symbol, us, block);
}

void take_step(const std::string& verb, const char* rest) {
  static nvtxRangeId_t started = 0;
  if (verb == "idle") return pretend::idle(std::stod(rest));
  if (verb == "sync") return pretend::synchronise();
  if (verb == "alloc") return pretend::allocate(std::stoul(rest) << 20);
  if (verb == "free") return pretend::release();
  if (verb == "module") return pretend::load_module(rest);
  if (verb == "drop") return pretend::drop();
  if (verb == "profile") return pretend::take_cupti_over();
  if (verb == "push") return void(nvtxRangePushA(rest));
  if (verb == "pop") return void(nvtxRangePop());
  if (verb == "start") return void(started = start_range(rest));
  if (verb == "end") return nvtxDomainRangeEnd(nvtxDomainCreateA("library"), started);
  if (verb == "term") return void(std::raise(SIGTERM));
  if (verb == "kill") return void(std::raise(SIGKILL));
  if (verb == "_exit") _exit(0);
  if (verb == "exit") std::exit(std::stoi(rest));
  if (verb != "sh") return launch(verb, rest);
  // NOLINTNEXTLINE(bugprone-command-processor): the test wrote the command.
  if (std::system(rest) != 0) std::exit(1);
}

}  // namespace

int main(int count, char** words) {
  bool is_childs = false;
  for (int i = 1; i < count; ++i) {
    const std::string word = words[i];
    const std::string verb = word.substr(0, word.find(':'));
    if (is_childs) {
      is_childs = verb != "_exit" && verb != "term" && verb != "kill";
    } else if (verb == "fork") {
      is_childs = fork() != 0;
      wait(nullptr);
    } else {
      take_step(verb, word.c_str() + verb.size() + (verb != word));
    }
  }
}
