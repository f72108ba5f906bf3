halogen_module(solvers
    SOURCES
        balance.cpp
        cell_loop.cpp
        closed_regions.cpp
        conjugate_gradients.cpp
        grid_shapes.cpp
        member_solves.cpp
        multigrid.cpp
        poisson.cpp
        separable.cpp
        solver_grid.cpp
        terms.cpp
    CUDA_SOURCES
        cell_kernel.cu
    HEADERS
        poisson.hpp)
target_link_libraries(halogen_solvers PUBLIC halogen::fields PRIVATE fmt::fmt)
# A loop over cells that clang cannot vectorise is slower, but no mistake.
target_compile_options(halogen_solvers PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>)
