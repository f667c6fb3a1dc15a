# Where the harness and warpgauge::launch meet.
add_library(warpgauge_tuning STATIC
  captured_case.cpp
  compile_pool.cpp
  recorded_limits.cpp
  resume.cpp
  runtime_benchmark.cpp
  search.cpp
  search_model.cpp
  tune.cpp
  tune_options.cpp
  tuner.cpp)
add_library(warpgauge::tuning ALIAS warpgauge_tuning)
target_include_directories(warpgauge_tuning PRIVATE ..)
target_compile_definitions(warpgauge_tuning PRIVATE WARPGAUGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpgauge_tuning
  PUBLIC warpgauge::warpgauge warpgauge::launch
  PRIVATE fmt::fmt "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>" "$<BUILD_INTERFACE:CLI11::CLI11>")

add_executable(warpgauge_tune main.cpp)
target_link_libraries(warpgauge_tune PRIVATE warpgauge::tuning warpgauge_internals)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT WARPGAUGE_INSTALL)
  set_target_properties(warpgauge_tuning warpgauge_tune PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
