include(support/harness.cmake)

foreach(part core storage comm fields simulators solvers simulators/resources io inputs runtime app tool
             examples python benchmarks docs install)
    add_subdirectory(${part})
endforeach()
set(halogen_test_seconds 300)
add_subdirectory(compatibility)
