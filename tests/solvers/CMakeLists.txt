halogen_test_program(solvers_test SUITES poisson_test.hpp
                     LIBRARIES halogen::simulators halogen::solvers fmt::fmt)
halogen_model_sources(solvers_test poisson_checks.cpp random_problems.cpp)
halogen_suite(solvers_test PoissonTest RANKS 1 2 3 4 6 TIMEOUT 300)
halogen_suite(solvers_test PoissonGpuTest RANKS 1 2 3 LABELS gpu)
