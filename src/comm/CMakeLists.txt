halogen_module(comm
    SOURCES
        communicator.cpp
        environment.cpp
        halo.cpp
        halo_exchange.cpp
        partition.cpp
        redistribute.cpp
    HEADERS
        communicator.hpp
        environment.hpp
        recorder.hpp
        state.hpp)
target_link_libraries(halogen_comm PUBLIC halogen::storage MPI::MPI_CXX PRIVATE fmt::fmt)
