halogen_module(io
    SOURCES
        checksum.cpp
        hdf5/attributes.cpp
        hdf5/handle.cpp
        hdf5/types.cpp
        header_io.cpp
        pending_file.cpp
        stored_file.cpp
    HEADERS)
target_link_libraries(halogen_io PUBLIC halogen::comm PRIVATE HDF5::HDF5 hdf5::hdf5_hl fmt::fmt)
