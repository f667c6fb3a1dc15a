#include "device/calls.hpp"

namespace warpgauge::detail {

void select_device(int index) {
  WARPGAUGE_CALL(SetDevice, index);
}

int selected_device() {
  int index = 0;
  WARPGAUGE_CALL(GetDevice, &index);
  return index;
}

void check_launch(const char* during) {
  check(WARPGAUGE_RUNTIME(GetLastError)(), during);
}

void wait_for_device(const char* during) {
  check(WARPGAUGE_RUNTIME(DeviceSynchronize)(), during);
}

void wait_for(gpu::Stream stream, const char* during) {
  check(WARPGAUGE_RUNTIME(StreamSynchronize)(stream), during);
}

void wait_for(gpu::Event event, const char* during) {
  check(WARPGAUGE_RUNTIME(EventSynchronize)(event), during);
}

gpu::Error recover_device() {
  const gpu::Error status = WARPGAUGE_RUNTIME(DeviceSynchronize)();
  static_cast<void>(WARPGAUGE_RUNTIME(GetLastError)());
  return status;
}

void forget(gpu::Error status) {
  if (status != gpu::kSuccess) static_cast<void>(WARPGAUGE_RUNTIME(GetLastError)());
}

void record(gpu::Event event, gpu::Stream stream) {
  WARPGAUGE_CALL(EventRecord, event, stream);
}

void make_wait(gpu::Stream stream, gpu::Event event) {
  WARPGAUGE_CALL(StreamWaitEvent, stream, event, 0);
}

double microseconds_between(gpu::Event start, gpu::Event stop) {
  float elapsed_ms = 0;
  WARPGAUGE_CALL(EventElapsedTime, &elapsed_ms, start, stop);
  return elapsed_ms * 1e3;
}

void copy_to_device(void* to, const void* from, std::size_t bytes) {
  WARPGAUGE_CALL(Memcpy, to, from, bytes, WARPGAUGE_RUNTIME(MemcpyHostToDevice));
}

void copy_to_host(void* to, const void* from, std::size_t bytes, const char* during) {
  check(WARPGAUGE_RUNTIME(Memcpy)(to, from, bytes, WARPGAUGE_RUNTIME(MemcpyDeviceToHost)), during);
}

void queue_copy(void* to, const void* from, std::size_t bytes, gpu::Stream stream) {
  WARPGAUGE_CALL(MemcpyAsync, to, from, bytes, WARPGAUGE_RUNTIME(MemcpyDeviceToDevice), stream);
}

void queue_fill(void* memory, int byte, std::size_t bytes, gpu::Stream stream) {
  WARPGAUGE_CALL(MemsetAsync, memory, byte, bytes, stream);
}

gpu::KernelAttributes attributes_of(const void* kernel) {
  gpu::KernelAttributes attributes{};
  WARPGAUGE_CALL(FuncGetAttributes, &attributes, kernel);
  return attributes;
}

unsigned long long count_captures(gpu::Stream idle_stream) {
  WARPGAUGE_CALL(StreamBeginCapture, idle_stream, WARPGAUGE_RUNTIME(StreamCaptureModeThreadLocal));
  WARPGAUGE_RUNTIME(StreamCaptureStatus) status{};
  unsigned long long number = 0;
  const gpu::Error asked = WARPGAUGE_RUNTIME(StreamGetCaptureInfo)(idle_stream, &status, &number);
  WARPGAUGE_RUNTIME(Graph_t) empty = nullptr;
  forget(WARPGAUGE_RUNTIME(StreamEndCapture)(idle_stream, &empty));
  if (empty != nullptr) forget(WARPGAUGE_RUNTIME(GraphDestroy)(empty));
  check(asked, "counting the captures");
  return number;
}

}  // namespace warpgauge::detail
