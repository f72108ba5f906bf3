halogen_test_program(comm_test SUITES partition_test.hpp LIBRARIES halogen::comm)
halogen_suite(comm_test PartitionTest)
