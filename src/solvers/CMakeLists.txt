halogen_module(solvers
    SOURCES
        balance.cpp
        closed_regions.cpp
        conjugate_gradients.cpp
        member_solves.cpp
        multigrid/grid_shapes.cpp
        multigrid/multigrid.cpp
        multigrid/separable.cpp
        multigrid/solver_grid.cpp
        ops/cell_loop.cpp
        poisson.cpp
        terms.cpp
    CUDA_SOURCES
        ops/cell_kernel.cu
    HEADERS
        poisson.hpp)
target_link_libraries(halogen_solvers PUBLIC halogen::fields PRIVATE fmt::fmt)
# A loop over cells that clang cannot vectorise is slower, but no mistake.
target_compile_options(halogen_solvers PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>)
