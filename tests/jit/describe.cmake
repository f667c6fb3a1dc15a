add_executable(describe_tests
  describe/builder_test.cpp
  describe/expr_test.cpp
  describe/mutation_test.cpp
  describe/pragma_fuzzer.cpp
  describe/pragma_test.cpp
  describe/spec_json_test.cpp)
target_compile_definitions(describe_tests PRIVATE
  SEED_DIRECTORY="${CMAKE_CURRENT_LIST_DIR}/describe/seeds")
target_link_libraries(describe_tests PRIVATE warpgauge_launch_internals GTest::gtest_main)
gtest_discover_tests(describe_tests DISCOVERY_MODE PRE_TEST)
