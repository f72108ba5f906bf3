# The package that find_package(halogen) reads. The build folder holds one too.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(HDF5_IS_PARALLEL)
    set(halogen_parallel_hdf5 ON)
    set(halogen_hdf5_kind parallel)
else()
    set(halogen_parallel_hdf5 OFF)
    set(halogen_hdf5_kind serial)
endif()

set(built_package ${PROJECT_BINARY_DIR}/lib/cmake/halogen)
set(installed_package ${CMAKE_INSTALL_LIBDIR}/cmake/halogen)
set(package_files enable_cuda.cmake halogen_add_executable.cmake libraries.cmake model_flags.cmake)
foreach(file ${package_files})
    configure_file(cmake/${file} ${built_package}/${file} COPYONLY)
endforeach()
configure_file(cmake/halogen-config.cmake.in ${built_package}/halogen-config.cmake @ONLY)
write_basic_package_version_file(${built_package}/halogen-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
list(APPEND package_files halogen-config.cmake halogen-config-version.cmake)
list(TRANSFORM package_files PREPEND ${built_package}/)

get_property(modules GLOBAL PROPERTY HALOGEN_MODULES)
install(TARGETS ${modules} EXPORT halogen FILE_SET HEADERS)
install(TARGETS halogen_tool)
install(EXPORT halogen NAMESPACE halogen:: FILE halogen-targets.cmake
        DESTINATION ${installed_package})
export(EXPORT halogen NAMESPACE halogen:: FILE ${built_package}/halogen-targets.cmake)
install(FILES ${package_files} DESTINATION ${installed_package})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/halogen RENAME copyright)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/halogen)

if(PROJECT_IS_TOP_LEVEL)
    include(${CMAKE_CURRENT_LIST_DIR}/packages.cmake)
endif()
