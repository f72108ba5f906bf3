halogen_module(comm
    SOURCES
        communicator.cpp
        environment.cpp
    HEADERS
        communicator.hpp
        environment.hpp
        recorder.hpp
        state.hpp)
target_link_libraries(halogen_comm PUBLIC halogen::core MPI::MPI_CXX PRIVATE fmt::fmt)
if(TARGET halogen::storage)
    target_link_libraries(halogen_comm PUBLIC halogen::storage)
endif()
