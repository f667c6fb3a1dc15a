include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/warpgauge")

function(warpgauge_install export)
  install(TARGETS ${ARGN} EXPORT ${export} INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT ${export} NAMESPACE warpgauge:: DESTINATION "${package_directory}")
endfunction()

# Separate exports, so that each loads where the later ones' dependencies are absent.
if(warpgauge_for_cuda)
  set_target_properties(warpgauge_occupancy PROPERTIES EXPORT_NAME occupancy)
  warpgauge_install(warpgaugeOccupancy warpgauge_occupancy)
endif()
if(TARGET warpgauge_common)
  set_target_properties(warpgauge_common PROPERTIES EXPORT_NAME detail_common)
  warpgauge_install(warpgaugeCommon warpgauge_common)
endif()
if(WARPGAUGE_BUILD_LAUNCH)
  set_target_properties(warpgauge_launch PROPERTIES EXPORT_NAME launch)
  warpgauge_install(warpgaugeLaunch warpgauge_launch)
endif()
if(WARPGAUGE_BUILD_HARNESS)
  set_target_properties(warpgauge_main PROPERTIES EXPORT_NAME main)
  warpgauge_install(warpgaugeHarness warpgauge warpgauge_main)
endif()
if(TARGET warpgauge_tuning)
  set_target_properties(warpgauge_tuning PROPERTIES EXPORT_NAME tuning)
  warpgauge_install(warpgaugeTuning warpgauge_tuning)
  set_target_properties(warpgauge_tune PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS warpgauge_tune)
endif()
if(TARGET warpgauge_trace)
  install(TARGETS warpgauge_trace LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
install(DIRECTORY include/warpgauge TYPE INCLUDE)

configure_package_config_file(cmake/warpgaugeConfig.cmake.in warpgaugeConfig.cmake
                              INSTALL_DESTINATION "${package_directory}" NO_SET_AND_CHECK_MACRO
                              NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(warpgaugeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/warpgaugeConfig.cmake"
              "${PROJECT_BINARY_DIR}/warpgaugeConfigVersion.cmake" cmake/GitCommit.cmake cmake/Hip.cmake
        DESTINATION "${package_directory}")

# For Make and the like. Its paths are relative, so that the installation can be moved.
if(warpgauge_for_cuda AND WARPGAUGE_BUILD_HARNESS)
  file(RELATIVE_PATH includes_from_libraries "${CMAKE_INSTALL_FULL_LIBDIR}"
       "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file(cmake/warpgauge.pc.in warpgauge.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/warpgauge.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
install(FILES LICENSE TYPE DOC)
