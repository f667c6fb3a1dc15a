add_library(warpgauge_launch STATIC)
add_library(warpgauge::launch ALIAS warpgauge_launch)
target_include_directories(warpgauge_launch PRIVATE ..)
# NVRTC by its path: the target CUDA::nvrtc may bring in the driver, without which programs must
# still start. The package configuration adds the consumer's own.
target_link_libraries(warpgauge_launch
  PUBLIC warpgauge_common
  PRIVATE fmt::fmt ${CMAKE_DL_LIBS} "$<BUILD_INTERFACE:${CUDA_nvrtc_LIBRARY}>"
          "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>")

# Each adds its files with target_sources(warpgauge_launch PRIVATE ...).
foreach(part describe runtime search wisdom)
  include(${part}/sources.cmake OPTIONAL)
endforeach()

# For this project's own tests and tools, which reach behind the public headers.
add_library(warpgauge_launch_internals INTERFACE)
target_include_directories(warpgauge_launch_internals INTERFACE ..)
target_link_libraries(warpgauge_launch_internals
  INTERFACE warpgauge::launch fmt::fmt nlohmann_json::nlohmann_json)
