halogen_test_program(resources_test SUITES resources_test.hpp LIBRARIES halogen::simulators)
halogen_suite(resources_test ResourcesTest RANKS 1 2)

if(HALOGEN_HAS_CUDA)
    add_executable(faulty_driver faulty_driver.cpp)
    target_link_libraries(faulty_driver PRIVATE halogen::simulators)
    target_link_options(faulty_driver PRIVATE
                        LINKER:--wrap=cudaGetDeviceCount,--wrap=cudaDriverGetVersion)
    halogen_warnings(faulty_driver)
    halogen_python_test(Fallback fallback_test.py)
endif()
