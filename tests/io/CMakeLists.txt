add_library(io_runs STATIC)
halogen_model_sources(io_runs runs.cpp)
target_link_libraries(io_runs PUBLIC halogen::halogen)
halogen_warnings(io_runs)

halogen_test_program(io_tests
    SUITES failure_suite.hpp probe_suite.hpp restart_suite.hpp sharing_suite.hpp
           snapshot_suite.hpp stored_file_suite.hpp sums_suite.hpp
    LIBRARIES io_runs HDF5::HDF5)
target_compile_definitions(io_tests PRIVATE
    HALOGEN_IO_FIXTURE="${CMAKE_CURRENT_SOURCE_DIR}/checkpoint_version_1.hdf")
halogen_suite(io_tests StoredFileSuite RANKS 1)
halogen_suite(io_tests SnapshotSuite RANKS 1 4 TIMEOUT 120)
halogen_suite(io_tests RestartSuite RANKS 1 3 TIMEOUT 120)
halogen_suite(io_tests ProbeSuite RANKS 1 4)
halogen_suite(io_tests SharingSuite RANKS 1 3)
halogen_suite(io_tests SumsSuite RANKS 1 3)
halogen_suite(io_tests FailureSuite RANKS 1 3)
halogen_suite(io_tests LargeFileSuite RANKS 2 LABELS long)

add_executable(io_driver driver.cpp)
target_link_libraries(io_driver PRIVATE io_runs)
set_target_properties(io_driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
halogen_warnings(io_driver)

add_library(bad_disk MODULE bad_disk.cpp)
target_link_libraries(bad_disk PRIVATE ${CMAKE_DL_LIBS})
target_compile_features(bad_disk PRIVATE cxx_std_20)
halogen_warnings(bad_disk)

# One test for each class, so that a missing reader or permission skips no other.
function(halogen_io_python_tests file)
    foreach(class ${ARGN})
        halogen_python_test(io.${class} ${file} ARGUMENTS ${class} TIMEOUT 300)
        set_property(TEST io.${class} APPEND PROPERTY ENVIRONMENT
                     HALOGEN_IO_DRIVER=$<TARGET_FILE:io_driver>)
    endforeach()
endfunction()
halogen_io_python_tests(test_readers.py H5py Xarray Vtk)
halogen_io_python_tests(test_hazards.py Hazards SmallDisk)
