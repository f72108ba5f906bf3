add_library(fake_nccl SHARED fake_nccl.cpp)
set_target_properties(fake_nccl PROPERTIES OUTPUT_NAME nccl SUFFIX .so.2
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake_nccl)
target_link_libraries(fake_nccl PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
halogen_warnings(fake_nccl)

halogen_test_program(comm_test SUITES link_check_test.hpp machine_test.hpp partition_test.hpp
                     LIBRARIES halogen::comm)
target_compile_definitions(comm_test PRIVATE HALOGEN_FAKE_NCCL="$<TARGET_FILE:fake_nccl>")
add_dependencies(comm_test fake_nccl)
halogen_suite(comm_test LinkCheckTest RANKS 3)
halogen_suite(comm_test MachineTest)
halogen_suite(comm_test PartitionTest)
if(HALOGEN_HAS_CUDA AND NCCL_INCLUDE_DIR)
    halogen_suite(comm_test FakeNcclTest RANKS 3)
endif()

if(HALOGEN_EXAMPLES)
    halogen_python_test(Launchers launchers_test.py)
endif()
