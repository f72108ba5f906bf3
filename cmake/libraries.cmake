# What Halogen's own build and its installed package both ask of their libraries.

# Makes the target halogen::hwloc, if it finds the library.
function(halogen_find_hwloc)
    find_path(HWLOC_INCLUDE_DIR hwloc.h)
    find_library(HWLOC_LIBRARY hwloc)
    if(HWLOC_INCLUDE_DIR AND HWLOC_LIBRARY AND NOT TARGET halogen::hwloc)
        add_library(halogen::hwloc UNKNOWN IMPORTED)
        set_target_properties(halogen::hwloc PROPERTIES IMPORTED_LOCATION ${HWLOC_LIBRARY}
                              INTERFACE_INCLUDE_DIRECTORIES ${HWLOC_INCLUDE_DIR})
    endif()
endfunction()

# MPIs come in two binary interfaces: Open MPI's, and that of MPICH and its kin.
set(halogen_open_mpi "Open MPI")
set(halogen_other_mpi "an MPI other than Open MPI")

function(halogen_kind_of_mpi result)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(is_open SOURCE_FROM_CONTENT kind.c "#include <mpi.h>\nenum { kind = OPEN_MPI };\n"
                NO_CACHE LINK_LIBRARIES MPI::MPI_C)
    set(${result} ${halogen_other_mpi} PARENT_SCOPE)
    if(is_open)
        set(${result} ${halogen_open_mpi} PARENT_SCOPE)
    endif()
endfunction()

# Sets `result` to a sentence if the libraries that were found will not do; else to nothing.
function(halogen_library_fault result mpi_kind)
    set(hdf5 "")
    foreach(library ${HDF5_C_LIBRARIES} ${HDF5_LIBRARIES})
        if(TARGET ${library})
            get_target_property(library ${library} LOCATION)
        endif()
        if(NOT hdf5 AND library MATCHES "/libhdf5[^/]*$" AND NOT library MATCHES "_hl[^/]*$")
            set(hdf5 ${library})
        endif()
    endforeach()
    set(hdf5_kind ${mpi_kind})
    if(HDF5_IS_PARALLEL AND EXISTS "${hdf5}")
        # Open MPI's constants are symbols, which all code that is built with it names.
        file(STRINGS ${hdf5} symbol REGEX "ompi_mpi_" LIMIT_COUNT 1)
        set(hdf5_kind ${halogen_other_mpi})
        if(symbol)
            set(hdf5_kind ${halogen_open_mpi})
        endif()
    endif()

    set(fault "")
    if(NOT TARGET halogen::hwloc)
        set(fault "Halogen needs hwloc: install libhwloc-dev, or add it to CMAKE_PREFIX_PATH.")
    elseif(HDF5_VERSION AND (HDF5_VERSION VERSION_LESS 1.10.7 OR
                             HDF5_VERSION MATCHES "^1\\.12\\.0"))
        # Those lack H5Pset_file_locking.
        set(fault "Halogen needs HDF5 1.10.7 or later, other than 1.12.0, but found \
${HDF5_VERSION}: point HDF5_ROOT at a newer one.")
    elseif(NOT hdf5_kind STREQUAL mpi_kind)
        set(fault "${hdf5} was built with ${hdf5_kind}, but this project uses ${mpi_kind}: \
choose a pair that match with HDF5_ROOT and MPI_HOME.")
    endif()
    set(${result} "${fault}" PARENT_SCOPE)
endfunction()
