cmake_minimum_required(VERSION 3.24)
project(halogen VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Simulations on stencil grids, on CPUs, GPUs and clusters")

option(HALOGEN_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HALOGEN_EXAMPLES "Build the examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(HALOGEN_WERROR "Treat warnings in Halogen's own code as errors" OFF)
set(HALOGEN_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF or AUTO (if there is nvcc)")
set(HALOGEN_CPU_ARCH native CACHE STRING "The -march for models; empty for the compiler's default")

if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(cmake/dependencies.cmake)
include(cmake/modules.cmake)
include(cmake/halogen_add_executable.cmake)

# Each layer uses only those before it; simulators and io do not use each other.
foreach(layer src/core storage src/comm simulators io src/app src/tool)
    add_subdirectory(${layer})
endforeach()

if(HALOGEN_EXAMPLES)
    add_subdirectory(examples)
    add_subdirectory(benchmarks)
endif()
if(HALOGEN_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
