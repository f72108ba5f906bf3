add_executable(halogen-bench
    link_delay.cpp main.cpp output.cpp points.cpp ranks.cpp stepping.cpp storage.cpp suite.cpp)
halogen_model_sources(halogen-bench example_problems.cpp fluid_problems.cpp heat_problems.cpp
                      other_problems.cpp solves.cpp staged_problems.cpp wave_problems.cpp)
target_link_libraries(halogen-bench PRIVATE
    halogen::simulators halogen::solvers halogen::io CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
    OpenMP::OpenMP_CXX)
target_compile_options(halogen-bench PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp>)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # Flags and printing only.
halogen_warnings(halogen-bench)

# Debian's hypre is built with Open MPI.
find_path(HYPRE_INCLUDE_DIR HYPRE_struct_ls.h PATH_SUFFIXES hypre)
find_library(HYPRE_LIBRARY HYPRE)
if(HYPRE_INCLUDE_DIR AND HYPRE_LIBRARY AND halogen_mpi_kind STREQUAL halogen_open_mpi)
    add_executable(halogen-bench-hypre hypre.cpp)
    target_include_directories(halogen-bench-hypre SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
    target_link_libraries(halogen-bench-hypre PRIVATE
        halogen::simulators halogen::solvers ${HYPRE_LIBRARY})
    halogen_warnings(halogen-bench-hypre)
endif()
