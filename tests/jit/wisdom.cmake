add_executable(wisdom_tests search_test.cpp wisdom_test.cpp)
target_link_libraries(wisdom_tests PRIVATE warpgauge_launch_internals GTest::gtest_main)
gtest_discover_tests(wisdom_tests DISCOVERY_MODE PRE_TEST)

add_executable(tuned_block_tests tuned_block_test.cu)
target_link_libraries(tuned_block_tests PRIVATE warpgauge::launch GTest::gtest_main)
gtest_discover_tests(tuned_block_tests DISCOVERY_MODE PRE_TEST PROPERTIES RUN_SERIAL TRUE)

foreach(program search_replay wisdom_lookup)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE warpgauge_launch_internals)
endforeach()
