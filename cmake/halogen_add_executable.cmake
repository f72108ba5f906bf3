# halogen_model_sources(TARGET SOURCE...)
#
# Adds sources that make a Simulator or call run. Where Halogen has CUDA, nvcc compiles them.
function(halogen_model_sources target)
    target_sources(${target} PRIVATE ${ARGN})
    if(HALOGEN_HAS_CUDA)
        set(sources ${ARGN})
        list(FILTER sources INCLUDE REGEX "\\.(cpp|cc|cxx|cu)$")
        set_source_files_properties(${sources} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CUDA)
        set_target_properties(${target} PROPERTIES CUDA_STANDARD 20)
    endif()
endfunction()

# halogen_add_executable(NAME SOURCE...)
function(halogen_add_executable name)
    add_executable(${name})
    halogen_model_sources(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE halogen::halogen)
endfunction()
