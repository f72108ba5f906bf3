if(HALOGEN_EXAMPLES)
    halogen_python_test(benchmarks.Program bench_test.py)
endif()
