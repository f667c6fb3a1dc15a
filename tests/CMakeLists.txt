set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
include(GoogleTest)
include_directories(.)

add_executable(unit_tests
  common/block_axes_test.cpp
  common/launch_limits_test.cpp
  common/statistics_test.cpp
  device/cubin_test.cpp
  device/device_info_test.cpp
  measure/clock_watch_test.cpp
  measure/estimate_test.cpp
  measure/sampling_test.cpp
  results/row_test.cpp
  runner/options_test.cpp
  sweep/expand_test.cpp
  sweep/heuristic_test.cpp
  sweep/ranking_test.cpp
  sweep/shard_test.cpp)
target_link_libraries(unit_tests PRIVATE warpgauge_internals GTest::gtest_main)
target_compile_definitions(unit_tests PRIVATE RECORDED_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/measure/h100_samples.txt")
set(cubin_prefix "${CMAKE_CURRENT_BINARY_DIR}/fingerprinted_")
foreach(edit 0 1 2)
  add_custom_command(OUTPUT "${cubin_prefix}${edit}.cubin" DEPENDS device/fingerprinted.cu
    COMMAND "${CMAKE_CUDA_COMPILER}" -cubin -arch=sm_80 -DEDIT=${edit} -o "${cubin_prefix}${edit}.cubin"
            "$<$<BOOL:${CMAKE_CUDA_HOST_COMPILER}>:-ccbin=${CMAKE_CUDA_HOST_COMPILER}>"
            "${CMAKE_CURRENT_SOURCE_DIR}/device/fingerprinted.cu"
    COMMAND_EXPAND_LISTS)
  target_sources(unit_tests PRIVATE "${cubin_prefix}${edit}.cubin")
endforeach()
set_source_files_properties(device/cubin_test.cpp PROPERTIES COMPILE_DEFINITIONS CUBIN_PREFIX="${cubin_prefix}")
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)

# Linked with nothing else, which shows that the library needs nothing else.
add_executable(occupancy_tests occupancy/occupancy_test.cpp)
target_link_libraries(occupancy_tests PRIVATE warpgauge::occupancy GTest::gtest_main)
gtest_discover_tests(occupancy_tests DISCOVERY_MODE PRE_TEST)

add_executable(gpu_tests gpu/suite_kernels_test.cu)
target_link_libraries(gpu_tests PRIVATE suite_kernels warpgauge_internals GTest::gtest_main)
gtest_discover_tests(gpu_tests DISCOVERY_MODE PRE_TEST PROPERTIES RUN_SERIAL TRUE)

# Programs that the tests in runner/ and gpu/ run.
add_executable(scripted_bench runner/scripted_bench.cpp)
target_link_libraries(scripted_bench PRIVATE warpgauge_internals)

add_executable(features_bench gpu/features.cu gpu/buffers.cu gpu/porting.cu)
add_executable(faults_bench gpu/faults.cu)
add_executable(cublas_bench gpu/cublas.cu)
add_executable(pitfalls_bench gpu/pitfalls.cu)
add_executable(wrong_arch_bench gpu/wrong_arch.cu)
set_target_properties(wrong_arch_bench PROPERTIES CUDA_ARCHITECTURES 75-real)
foreach(program features_bench faults_bench cublas_bench pitfalls_bench wrong_arch_bench)
  target_link_libraries(${program} PRIVATE suite_kernels warpgauge::main)
endforeach()
target_link_libraries(cublas_bench PRIVATE CUDA::cublas)

foreach(regressed 0 1)
  add_executable(traced_${regressed} gpu/regressions.cu)
  target_compile_definitions(traced_${regressed} PRIVATE REGRESSED=${regressed})
  target_link_libraries(traced_${regressed} PRIVATE suite_kernels warpgauge::main)
endforeach()

add_executable(busy_card gpu/busy_card.cu)
target_link_libraries(busy_card PRIVATE suite_kernels warpgauge::occupancy)

if(WARPGAUGE_BUILD_LAUNCH)
  add_subdirectory(launch)
endif()

if(TARGET warpgauge_tuning)
  add_subdirectory(tune)
  add_executable(runtime_bench gpu/runtime_bench.cpp)
  target_link_libraries(runtime_bench PRIVATE warpgauge::tuning)
endif()
