include(support/harness.cmake)

foreach(part core storage comm simulators io inputs app tool examples docs install)
    add_subdirectory(${part})
endforeach()
add_subdirectory(released)
