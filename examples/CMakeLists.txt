set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")

warpgauge_device_sources()

if(TARGET warpgauge::occupancy)
  add_executable(saxpy_by_heuristic saxpy_by_heuristic.cu)
  target_link_libraries(saxpy_by_heuristic PRIVATE suite_kernels warpgauge::occupancy)
endif()

add_executable(block_32_against_automatic block_32_against_automatic.cu)
target_link_libraries(block_32_against_automatic PRIVATE suite_kernels warpgauge::warpgauge)

if(WARPGAUGE_BUILD_LAUNCH)
  # nvcc never sees blur.cu: the program compiles it when it runs.
  add_executable(tuned_launch tuned_launch/main.cpp)
  target_compile_definitions(tuned_launch PRIVATE
    BLUR_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/tuned_launch/blur.cu")
  target_link_libraries(tuned_launch PRIVATE warpgauge::launch)
endif()
