halogen_module(comm
    SOURCES
        halo/halo.cpp
        halo/halo_exchange.cpp
        halo/halo_messages.cpp
        mpi/communicator.cpp
        mpi/environment.cpp
        partition/partition.cpp
        partition/redistribute.cpp
        transport/direct_transport.cpp
        transport/host_transport.cpp
        transport/mpi_route.cpp
        transport/staged_transport.cpp
    HEADERS
        mpi/communicator.hpp
        mpi/environment.hpp
        transport/transport_kind.hpp)
target_link_libraries(halogen_comm PUBLIC halogen::storage MPI::MPI_CXX PRIVATE fmt::fmt)
