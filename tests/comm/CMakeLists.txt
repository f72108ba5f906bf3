halogen_test_program(comm_test SUITES machine_test.hpp partition_test.hpp LIBRARIES halogen::comm)
halogen_suite(comm_test MachineTest)
halogen_suite(comm_test PartitionTest)
