include(../support/doc_examples.cmake)
halogen_doc_header(${CMAKE_CURRENT_BINARY_DIR}/models_doc.hpp docs/models.md)
halogen_doc_header(${CMAKE_CURRENT_BINARY_DIR}/solvers_doc.hpp docs/solvers.md)

halogen_test_program(model_tests SUITES echo_test.hpp models_doc_test.hpp projection_test.hpp
                     solvers_doc_test.hpp LIBRARIES halogen::halogen)
halogen_model_sources(model_tests projection.cpp)
target_include_directories(model_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
halogen_suite(model_tests EchoTest RANKS 1 4)
halogen_suite(model_tests ModelsDocTest RANKS 1)
halogen_suite(model_tests ProjectionTest RANKS 1 4)
halogen_suite(model_tests SolversDocTest RANKS 1 2)

foreach(program enum_fields compact_fields)
    add_executable(${program} ${program}.cpp)
    target_link_libraries(${program} PRIVATE halogen::halogen)
    target_compile_options(${program} PRIVATE -O1)
    halogen_warnings(${program})
    halogen_python_test(${program} ${program}_test.py)
endforeach()

halogen_python_test(model_mistakes mistakes_test.py TIMEOUT 600 ARGUMENTS ${CMAKE_CXX_COMPILER}
                    $<TARGET_PROPERTY:halogen::halogen,INTERFACE_INCLUDE_DIRECTORIES>
                    $<TARGET_PROPERTY:halogen::halogen,INTERFACE_COMPILE_DEFINITIONS>)

if(NOT HALOGEN_EXAMPLES)
    return()
endif()

halogen_test_program(life_pattern_tests SUITES life_pattern_test.hpp LIBRARIES life_pattern)
halogen_suite(life_pattern_tests LifePatternTest)

add_executable(windtunnel_float windtunnel_float.cpp)
target_link_libraries(windtunnel_float PRIVATE halogen::halogen)
halogen_warnings(windtunnel_float)

halogen_python_test(example.life life_test.py TIMEOUT 300)
halogen_python_test(example.gray_scott lattices_test.py ARGUMENTS GrayScott)
halogen_python_test(example.ising lattices_test.py ARGUMENTS Ising TIMEOUT 300)
halogen_python_test(example.wave2d waves_test.py ARGUMENTS Wave2d)
halogen_python_test(example.wave2d.marmousi waves_test.py ARGUMENTS Marmousi TIMEOUT 300)
halogen_python_test(example.wave3d waves_test.py ARGUMENTS Wave3d TIMEOUT 300)
halogen_python_test(example.elastic3d shots_test.py ARGUMENTS Elastic3d TIMEOUT 600)
halogen_python_test(example.scatter3d shots_test.py ARGUMENTS Scatter3d TIMEOUT 300)
halogen_python_test(example.migration shots_test.py ARGUMENTS Migration TIMEOUT 300)
halogen_python_test(example.migration.marmousi shots_test.py ARGUMENTS MigratedMarmousi TIMEOUT 600)
halogen_python_test(example.fdtd waves_test.py ARGUMENTS Fdtd)
halogen_python_test(example.cavity flows_test.py ARGUMENTS Cavity)
halogen_python_test(example.cavity.long flows_test.py ARGUMENTS CavityLong LABELS long)
halogen_python_test(example.channel3d flows_test.py ARGUMENTS Channel3d TIMEOUT 300)
halogen_python_test(example.windtunnel flows_test.py ARGUMENTS WindTunnel TIMEOUT 300)
halogen_python_test(example.windtunnel.long flows_test.py ARGUMENTS WindTunnelLong LABELS long
                    TIMEOUT 1800)
halogen_python_test(example.shock_tube flows_test.py ARGUMENTS ShockTube)
halogen_python_test(example.darcy implicit_test.py ARGUMENTS Darcy)
halogen_python_test(example.convection implicit_test.py ARGUMENTS Convection TIMEOUT 300)
halogen_python_test(example.convection.long implicit_test.py ARGUMENTS ConvectionLong LABELS long)
halogen_python_test(example.tsunami tsunami_test.py ARGUMENTS Tsunami TIMEOUT 300)
halogen_python_test(example.tsunami.times tsunami_test.py ARGUMENTS SimulatedTime)
