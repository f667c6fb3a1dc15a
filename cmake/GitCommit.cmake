# Result files name the commit that was built, not the one checked out when they were measured.
#
# Included, this defines the library warpgauge_git_commit for the top-level project. Every build
# runs it again as a script, which rewrites the library's source only when the commit has changed.
# $WARPGAUGE_GIT_COMMIT serves where the sources came without their repository.
if(CMAKE_SCRIPT_MODE_FILE)
  cmake_minimum_required(VERSION 3.22)
  set(commit "$ENV{WARPGAUGE_GIT_COMMIT}")
  if(NOT commit)
    execute_process(COMMAND git describe --always --abbrev=40 --dirty --exclude=*
                    WORKING_DIRECTORY "${SOURCE_DIR}" OUTPUT_VARIABLE commit ERROR_QUIET)
  endif()
  string(REGEX REPLACE "[^-+._0-9A-Za-z]" "" commit "${commit}")
  if(NOT commit)
    set(commit unknown)
  endif()
  file(CONFIGURE OUTPUT "${OUTPUT}" @ONLY CONTENT
       "namespace warpgauge::detail {\nconst char* git_commit() { return \"@commit@\"; }\n}\n")
elseif(NOT TARGET warpgauge_git_commit)
  set(warpgauge_commit_source "${CMAKE_CURRENT_BINARY_DIR}/warpgauge_git_commit.cpp")
  add_custom_target(warpgauge_read_git_commit
    COMMAND "${CMAKE_COMMAND}" "-DSOURCE_DIR=${CMAKE_SOURCE_DIR}" "-DOUTPUT=${warpgauge_commit_source}"
            -P "${CMAKE_CURRENT_LIST_FILE}"
    BYPRODUCTS "${warpgauge_commit_source}" COMMENT "Reading the git commit" VERBATIM)
  add_library(warpgauge_git_commit STATIC "${warpgauge_commit_source}")
  target_compile_features(warpgauge_git_commit PRIVATE cxx_std_17)
  set_target_properties(warpgauge_git_commit PROPERTIES POSITION_INDEPENDENT_CODE ON)
  add_dependencies(warpgauge_git_commit warpgauge_read_git_commit)
endif()
