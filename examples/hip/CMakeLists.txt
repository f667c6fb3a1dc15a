cmake_minimum_required(VERSION 3.22)
project(scale LANGUAGES CXX)

find_package(warpgauge REQUIRED)
add_executable(bench bench.cpp)
target_link_libraries(bench PRIVATE warpgauge::main)
