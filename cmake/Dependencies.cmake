include(FetchContent)

# Provides `target`: the parent project's, else an installed package's, else built from `commit`.
function(warpgauge_need package version target repository commit)
  if(NOT TARGET ${target})
    find_package(${package} ${version} QUIET CONFIG)
    set(${package}_VERSION "${${package}_VERSION}" PARENT_SCOPE)
  endif()
  if(TARGET ${target})
    return()
  endif()
  message(STATUS "warpgauge: ${package} ${version} or later is not installed; fetching it")
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(BUILD_SHARED_LIBS OFF)
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(BENCHMARK_ENABLE_WERROR OFF)
  set(BENCHMARK_INSTALL_DOCS OFF)
  set(BENCHMARK_INSTALL_TOOLS OFF)
  set(INSTALL_GTEST OFF)
  # An installed warpgauge links these two, so they are installed with it.
  set(BENCHMARK_ENABLE_INSTALL ${WARPGAUGE_INSTALL})
  set(FMT_INSTALL ${WARPGAUGE_INSTALL})
  FetchContent_Declare(${package} GIT_REPOSITORY "https://github.com/${repository}.git" GIT_TAG ${commit})
  FetchContent_MakeAvailable(${package})

  # Our warnings are not for its headers.
  get_target_property(built ${target} ALIASED_TARGET)
  set_property(TARGET ${built} APPEND PROPERTY INTERFACE_SYSTEM_INCLUDE_DIRECTORIES
               "$<BUILD_INTERFACE:$<TARGET_PROPERTY:${built},INTERFACE_INCLUDE_DIRECTORIES>>")
endfunction()

if(WARPGAUGE_BUILD_HARNESS OR WARPGAUGE_BUILD_LAUNCH)
  warpgauge_need(nlohmann_json 3.10 nlohmann_json::nlohmann_json
                 nlohmann/json 9cca280a4d0ccf0c08f47a99aa71d1b0e52f8d03)  # v3.11.3
  warpgauge_need(fmt 8 fmt::fmt
                 fmtlib/fmt e69e5f977d458f2650bb346dadf2ad30c5320281)  # 10.2.1
endif()
if(WARPGAUGE_BUILD_HARNESS)
  warpgauge_need(benchmark 1.7 benchmark::benchmark
                 google/benchmark 192ef10025eb2c4cdd392bc502f0c852196baa48)  # v1.9.5
  warpgauge_need(CLI11 2.1 CLI11::CLI11
                 CLIUtils/CLI11 bfffd37e1f804ca4fae1caae106935791696b6a9)  # v2.6.1

  # Whoever provided Google Benchmark left its version in the directory that defines the target.
  get_target_property(benchmark_directory benchmark::benchmark SOURCE_DIR)
  get_directory_property(benchmark_VERSION DIRECTORY "${benchmark_directory}" DEFINITION benchmark_VERSION)
endif()
if(WARPGAUGE_BUILD_TESTS)
  warpgauge_need(GTest 1.11 GTest::gtest_main
                 google/googletest 52eb8108c5bdec04579160ae17225d66034bd723)  # v1.17.0
endif()
