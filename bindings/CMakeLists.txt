# The extension module of the Python binding. The top-level project adds this folder.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(warpgauge_native NB_SUPPRESS_WARNINGS
  src/callback.cpp
  src/gather.cu
  src/lent_memory.cpp
  src/module.cpp
  src/python_case.cpp
  src/python_definition.cpp
  src/session.cpp)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(warpgauge_native PRIVATE warpgauge_internals)
# The frameworks bring copies of CUDA's runtime and of fmt, which must not be mixed with these.
target_link_options(warpgauge_native PRIVATE "LINKER:--exclude-libs,ALL")
set(package "${PROJECT_BINARY_DIR}/python/warpgauge_bindings")
set_target_properties(warpgauge_native PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}" INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
  install(TARGETS warpgauge_native LIBRARY DESTINATION warpgauge_bindings COMPONENT python)
  # The wheel may go to a host that lacks this system's libraries.
  foreach(library IN ITEMS fmt::fmt benchmark::benchmark)
    get_target_property(type ${library} TYPE)
    if(type STREQUAL "SHARED_LIBRARY")
      install(IMPORTED_RUNTIME_ARTIFACTS ${library} LIBRARY DESTINATION warpgauge_bindings COMPONENT python)
    endif()
  endforeach()
  set_target_properties(warpgauge_native PROPERTIES INSTALL_RPATH "$ORIGIN")
  if(TARGET warpgauge_trace)
    install(TARGETS warpgauge_trace LIBRARY DESTINATION warpgauge_bindings COMPONENT python)
  endif()
  install(FILES ../LICENSE DESTINATION "${SKBUILD_METADATA_DIR}/licenses" COMPONENT python)
else()
  # Makes python/ in the build directory a folder to import from.
  file(MAKE_DIRECTORY "${package}")
  file(GLOB modules CONFIGURE_DEPENDS warpgauge_bindings/*.py)
  foreach(module IN LISTS modules)
    cmake_path(GET module FILENAME name)
    file(CREATE_LINK "${module}" "${package}/${name}" SYMBOLIC)
  endforeach()
endif()
