# Two shared objects, each with a model and its own copy of Halogen's libraries.
foreach(rate 1 2)
    add_library(plugin_${rate} MODULE)
    halogen_model_sources(plugin_${rate} plugin.cpp)
    target_link_libraries(plugin_${rate} PRIVATE halogen::halogen HDF5::HDF5)
    target_compile_definitions(plugin_${rate} PRIVATE PLUGIN_RATE=${rate})
    halogen_warnings(plugin_${rate})
endforeach()

halogen_test_program(runtime_test SUITES runtime_test.hpp LIBRARIES halogen::io ${CMAKE_DL_LIBS})
halogen_suite(runtime_test RuntimeTest RANKS 1 2)
halogen_suite(runtime_test RuntimeGpuTest RANKS 2 LABELS gpu)

add_executable(bare_host bare_host.cpp)
target_link_libraries(bare_host PRIVATE ${CMAKE_DL_LIBS})
target_compile_features(bare_host PRIVATE cxx_std_20)
set_target_properties(bare_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
halogen_warnings(bare_host)
halogen_test(RuntimeInBareHost COMMAND bare_host)

foreach(host runtime_test bare_host)
    add_dependencies(${host} plugin_1 plugin_2)
    target_compile_definitions(${host} PRIVATE
        PLUGIN_1="$<TARGET_FILE:plugin_1>" PLUGIN_2="$<TARGET_FILE:plugin_2>")
endforeach()
