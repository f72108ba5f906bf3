halogen_test_program(core_tests
    SUITES math_test.hpp numpy_test.hpp random_test.hpp exact_sum_test.hpp neighbours_test.hpp lattice_test.hpp
           half_test.hpp
    SOURCES vector_loops.cpp)
if(HALOGEN_CPU_ARCH)
    set_source_files_properties(vector_loops.cpp PROPERTIES
                                COMPILE_OPTIONS -march=${HALOGEN_CPU_ARCH})
endif()
foreach(suite MathTest NumpyTest RandomTest ExactSumTest NeighboursTest LatticeTest StencilWeightsTest
              HalfTest)
    halogen_suite(core_tests ${suite})
endforeach()
