add_executable(halogen-bench
    link_delay.cpp main.cpp output.cpp points.cpp ranks.cpp stepping.cpp storage.cpp suite.cpp)
halogen_model_sources(halogen-bench example_problems.cpp fluid_problems.cpp heat_problems.cpp
                      other_problems.cpp staged_problems.cpp wave_problems.cpp)
target_link_libraries(halogen-bench PRIVATE
    halogen::simulators halogen::io CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
    OpenMP::OpenMP_CXX)
target_compile_options(halogen-bench PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp>)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # Flags and printing only.
halogen_warnings(halogen-bench)
