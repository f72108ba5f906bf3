# The optional libraries of input formats.

# halogen_format(NAME HEADER LIBRARY MARK SOURCE...)
#
# Adds each SOURCE to halogen_io if there is that library, with a HEADER that has the text MARK. It is
# loaded at run time by the name of its major version, which needs no development package.
function(halogen_format name header library mark)
    option(HALOGEN_${name} "Read the files that need lib${library}, if it is there" ON)
    find_path(${name}_INCLUDE_DIR ${header})
    find_library(${name}_LIBRARY ${CMAKE_SHARED_LIBRARY_PREFIX}${library}${CMAKE_SHARED_LIBRARY_SUFFIX})
    set(marked "")
    if(HALOGEN_${name} AND ${name}_INCLUDE_DIR AND ${name}_LIBRARY)
        file(STRINGS ${${name}_INCLUDE_DIR}/${header} marked REGEX ${mark})
    endif()
    if(NOT marked)
        message(STATUS "Building without lib${library}")
        return()
    endif()
    file(REAL_PATH ${${name}_LIBRARY} path)
    string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" major ${path})
    if(EXISTS ${major})
        set(path ${major})
    endif()
    target_sources(halogen_io PRIVATE ${ARGN})
    target_include_directories(halogen_io SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
    target_compile_definitions(halogen_io PRIVATE HALOGEN_${name}="${path}")
    set_property(GLOBAL APPEND PROPERTY HALOGEN_FORMAT_PACKAGES lib${library}-dev)
endfunction()
