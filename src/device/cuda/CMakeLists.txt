target_sources(warpgauge PRIVATE
  capture.cpp
  cubin.cpp
  device_info.cpp
  driver.cpp
  energy.cpp
  launch_number.cu
  pages.cpp
  persisting_l2.cpp
  platform.cpp
  profiler_range.cpp
  ../../measure/graph_brackets.cpp)
target_compile_features(warpgauge PUBLIC cuda_std_17)
