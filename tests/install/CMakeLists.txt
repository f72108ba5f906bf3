# What a consumer shares with this build, as an initial cache for cmake -C.
set(settings "")
foreach(name CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_PREFIX_PATH
             CMAKE_CUDA_COMPILER_LAUNCHER CMAKE_CUDA_ARCHITECTURES HDF5_PREFER_PARALLEL
             MPI_EXECUTABLE_SUFFIX MPIEXEC_EXECUTABLE HDF5_C_COMPILER_EXECUTABLE)
    if(NOT "${${name}}" STREQUAL "")
        string(APPEND settings "set(${name} [[${${name}}]] CACHE STRING \"\")\n")
    endif()
endforeach()
file(CONFIGURE OUTPUT settings.cmake CONTENT "@settings@" @ONLY)

function(halogen_install_test file class seconds)
    halogen_python_test(install.${class} ${file} ARGUMENTS ${class} LABELS ${ARGN}
                        TIMEOUT ${seconds})
    set_property(TEST install.${class} APPEND PROPERTY ENVIRONMENT
        HALOGEN_BUILD=${PROJECT_BINARY_DIR} HALOGEN_CMAKE=${CMAKE_COMMAND}
        HALOGEN_HAS_CUDA=${HALOGEN_HAS_CUDA} "HALOGEN_CXX_FLAGS=${CMAKE_CXX_FLAGS}"
        "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
    # These take longest, so they start first.
    set_tests_properties(install.${class} PROPERTIES COST ${seconds})
endfunction()

halogen_install_test(configure_test.py ConfigureGpus 60)
halogen_install_test(configure_test.py ConfigureLibraries 180)
foreach(class MovedInstall NewProject)
    halogen_install_test(install_test.py ${class} 600)
endforeach()
foreach(class Headers Fetched DebianPackage Tarball CudaInstall CudaFetched)
    halogen_install_test(install_test.py ${class} 1800 long)
endforeach()
if(HALOGEN_EXAMPLES)
    halogen_install_test(conda_test.py Conda 5400 long)
endif()
halogen_install_test(install_test.py OnGpu 1800 gpu long)
halogen_install_test(tutorial_test.py Tutorial 600)
halogen_install_test(tutorial_test.py TutorialOnGpu 1800 gpu long)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    halogen_install_test(vectorisation_test.py Vectorisation 300)
endif()

# Never built: it gives clang-tidy a command for the consumer's model.
add_library(consumer_model OBJECT EXCLUDE_FROM_ALL consumer/blur.cpp)
target_link_libraries(consumer_model PRIVATE halogen::halogen)
