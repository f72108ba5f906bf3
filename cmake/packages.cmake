# What cpack makes: a Debian package and a tarball.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The Halogen authors")
set(CPACK_PACKAGE_VENDOR "The Halogen authors")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_DESCRIPTION "C++ libraries and headers, a CMake package and the halogen program.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/(build[^/]*|out)/")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
# dpkg-shlibdeps finds what the halogen program needs. The list is what a model needs to build.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(mpi openmpi)
set(launcher openmpi-bin)
if(NOT halogen_mpi_kind STREQUAL halogen_open_mpi)
    set(mpi mpich)
    set(launcher mpich)
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "cmake (>= 3.25), g++ (>= 4:12), make | ninja-build, \
libboost-dev, libcli11-dev, libfmt-dev, libhwloc-dev, lib${mpi}-dev, libpng-dev, \
nlohmann-json3-dev, ${launcher}")
if(HDF5_IS_PARALLEL)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libhdf5-${mpi}-dev")
else()
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libhdf5-dev")
endif()
get_property(formats GLOBAL PROPERTY HALOGEN_FORMAT_PACKAGES)
foreach(package libudunits2-0 zlib1g-dev ${formats})
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${package}")
endforeach()
# Only rasters need GDAL, which is large. Its library's package has another name in each release.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gdal-bin)
if(HALOGEN_HAS_CUDA)
    # Only recommended, as the toolkit is often installed without apt.
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS cuda-toolkit-${CUDAToolkit_VERSION_MAJOR})
endif()
include(CPack)
