add_executable(describe_tests
  describe/builder_test.cpp
  describe/expr_test.cpp
  describe/mutation_test.cpp
  describe/pragma_fuzzer.cpp
  describe/pragma_test.cpp
  describe/spec_json_test.cpp)
target_compile_definitions(describe_tests PRIVATE
  SEED_DIRECTORY="${CMAKE_CURRENT_LIST_DIR}/describe/seeds")

add_executable(wisdom_tests wisdom/wisdom_test.cpp)

add_executable(launch_tests
  capture/capture_test.cpp
  capture/released_test.cpp
  compile/compiler_test.cpp
  compile/tunable_reach_test.cpp
  runtime/fake_cuda.cpp
  runtime/launcher_test.cpp)
target_compile_definitions(launch_tests PRIVATE
  RELEASED_DIRECTORY="${CMAKE_CURRENT_LIST_DIR}/capture/released")
# fake_cuda.cpp takes the runtime's place. NVRTC is the real one.
set_target_properties(launch_tests PROPERTIES CUDA_RUNTIME_LIBRARY None)

add_executable(launch_gpu_tests runtime/gpu_test.cpp)
foreach(program launch_tests launch_gpu_tests)
  target_compile_definitions(${program} PRIVATE
    BLUR_SOURCE="${PROJECT_SOURCE_DIR}/examples/tuned_launch/blur.cu")
endforeach()

foreach(program describe_tests wisdom_tests launch_tests)
  target_link_libraries(${program} PRIVATE warpgauge_launch_internals GTest::gtest_main)
  gtest_discover_tests(${program} DISCOVERY_MODE PRE_TEST)
endforeach()

add_executable(tuned_block_tests wisdom/tuned_block_test.cu)
target_link_libraries(tuned_block_tests PRIVATE warpgauge::launch GTest::gtest_main)
target_link_libraries(launch_gpu_tests PRIVATE warpgauge_launch_internals GTest::gtest_main)
foreach(program launch_gpu_tests tuned_block_tests)
  gtest_discover_tests(${program} DISCOVERY_MODE PRE_TEST PROPERTIES RUN_SERIAL TRUE)
endforeach()

# Shows the Python tests what an application makes of a wisdom file.
add_executable(wisdom_lookup wisdom/wisdom_lookup.cpp)
target_link_libraries(wisdom_lookup PRIVATE warpgauge_launch_internals)
