include(support/harness.cmake)

foreach(part core storage comm simulators simulators/resources io inputs app tool examples docs
             install)
    add_subdirectory(${part})
endforeach()
set(halogen_test_seconds 300)
add_subdirectory(released)
