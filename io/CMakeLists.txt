halogen_module(io
    SOURCES
        checksum.cpp
        hdf5/attributes.cpp
        hdf5/handle.cpp
        hdf5/types.cpp
        header_io.cpp
        output_folder.cpp
        pending_file.cpp
        stored_file.cpp
    HEADERS
        checkpoints.hpp
        output_buffer.hpp
        probes.hpp
        restart.hpp
        snapshots.hpp)
target_link_libraries(halogen_io PUBLIC halogen::comm PRIVATE HDF5::HDF5 hdf5::hdf5_hl fmt::fmt)
