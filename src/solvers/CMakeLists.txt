halogen_module(solvers
    SOURCES
        cell_loop.cpp
        conjugate_gradients.cpp
        level.cpp
        level_shapes.cpp
        multigrid.cpp
        poisson.cpp
    CUDA_SOURCES
        cell_kernel.cu
    HEADERS
        poisson.hpp)
target_link_libraries(halogen_solvers PUBLIC halogen::fields PRIVATE fmt::fmt)
