cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX CUDA)

# A real project keeps one of these two ways.
set(WARPGAUGE_URL "" CACHE STRING "warpgauge's git URL; empty to use an installed one")
set(WARPGAUGE_TAG main CACHE STRING "The commit, tag or branch to fetch")
if(WARPGAUGE_URL)
  include(FetchContent)
  FetchContent_Declare(warpgauge GIT_REPOSITORY "${WARPGAUGE_URL}" GIT_TAG "${WARPGAUGE_TAG}")
  FetchContent_MakeAvailable(warpgauge)
else()
  find_package(warpgauge 0.1 REQUIRED)
endif()

add_library(kernels STATIC scale.cu)

add_executable(bench bench.cu)
target_link_libraries(bench PRIVATE kernels warpgauge::main)
