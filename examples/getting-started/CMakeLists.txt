cmake_minimum_required(VERSION 3.22)
project(gelu LANGUAGES CXX CUDA)

add_library(kernels STATIC gelu.cu)

find_package(warpgauge REQUIRED)
add_executable(bench bench.cu)
target_link_libraries(bench PRIVATE kernels warpgauge::main)
