include(${CMAKE_CURRENT_LIST_DIR}/enable_cuda.cmake)

function(halogen_add_model_sources target)
    target_sources(${target} PRIVATE ${ARGN})
    if(HALOGEN_HAS_CUDA)
        set(sources ${ARGN})
        list(FILTER sources INCLUDE REGEX "\\.(cpp|cc|cxx|cu)$")
        set_source_files_properties(${sources} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CUDA)
        set_target_properties(${target} PROPERTIES CUDA_STANDARD 20)
    endif()
endfunction()

# halogen_model_sources(TARGET SOURCE...)
#
# Adds sources that make a Simulator or call run. Where Halogen has CUDA, nvcc compiles them.
# A macro, since a project that fetched Halogen has yet to enable CUDA in its own scope.
macro(halogen_model_sources target)
    if(HALOGEN_HAS_CUDA AND NOT CMAKE_CUDA_COMPILER_LOADED)
        if(CMAKE_CURRENT_FUNCTION)
            message(FATAL_ERROR "CMake cannot enable CUDA inside a function: call "
                                "enable_language(CUDA) before ${CMAKE_CURRENT_FUNCTION}")
        endif()
        halogen_enable_cuda()
    endif()
    halogen_add_model_sources(${target} ${ARGN})
endmacro()

# halogen_add_executable(NAME SOURCE...)
macro(halogen_add_executable name)
    add_executable(${name})
    halogen_model_sources(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE halogen::halogen)
endmacro()
