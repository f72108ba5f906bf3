halogen_test_program(fields_test SUITES distributed_fields_test.hpp LIBRARIES halogen::fields)
halogen_suite(fields_test FieldsTest RANKS 1 2 3 4 6)
halogen_suite(fields_test FieldsGpuTest RANKS 1 2 3 4 LABELS gpu)
halogen_suite(fields_test FieldsDirectGpuTest RANKS 1 2 3 LABELS gpu)
