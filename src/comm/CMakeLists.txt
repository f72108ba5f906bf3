halogen_module(comm
    SOURCES
        halo/halo.cpp
        halo/halo_exchange.cpp
        halo/halo_messages.cpp
        links/link_check.cpp
        links/links.cpp
        links/machine.cpp
        mpi/communicator.cpp
        mpi/environment.cpp
        mpi/launcher.cpp
        partition/partition.cpp
        partition/redistribute.cpp
        transport/direct_transport.cpp
        transport/halo_transport.cpp
        transport/host_transport.cpp
        transport/mpi_route.cpp
        transport/nccl_ranks.cpp
        transport/nccl_transport.cpp
        transport/peer_transport.cpp
        transport/staged_transport.cpp
    HEADERS
        mpi/communicator.hpp
        mpi/environment.hpp
        transport/transport_kind.hpp)
target_link_libraries(halogen_comm PUBLIC halogen::storage MPI::MPI_CXX PRIVATE fmt::fmt)
# Only the header: the library is loaded at run time.
if(HALOGEN_HAS_CUDA)
    find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV NCCL_ROOT
              PATH_SUFFIXES include)
endif()
if(HALOGEN_HAS_CUDA AND NCCL_INCLUDE_DIR)
    target_include_directories(halogen_comm SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
    target_compile_definitions(halogen_comm PRIVATE HALOGEN_HAS_NCCL=1)
endif()
