halogen_test_program(comm_test SUITES partition_test.hpp halo_exchange_test.hpp
                     LIBRARIES halogen::comm)
halogen_suite(comm_test PartitionTest)
halogen_suite(comm_test HaloExchangeTest RANKS 1 2 3 6)
halogen_suite(comm_test HaloExchangeGpuTest RANKS 1 2 3 LABELS gpu)
