# Builds the viewer's page into the program, with plotly.js. That comes with Python's plotly package,
# which Debian, conda-forge and pip all have.

set(places /usr/share/python3-plotly)
find_program(halogen_any_python NAMES ${Python_EXECUTABLE} python3 NO_CACHE)
execute_process(COMMAND ${halogen_any_python} -c
    "import importlib.util as u; print(u.find_spec('plotly').submodule_search_locations[0])"
    OUTPUT_VARIABLE package OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_file(HALOGEN_PLOTLY NAMES plotly.min.js plotly.js PATHS ${package}/package_data ${places}
          NO_DEFAULT_PATH DOC "The plotly.js for the pages of halogen view")

set(packed /dev/null)
if(HALOGEN_PLOTLY)
    set(packed ${CMAKE_CURRENT_BINARY_DIR}/plotly.js.gz)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${HALOGEN_PLOTLY})
    file(SHA1 ${HALOGEN_PLOTLY} hash)
    if(NOT EXISTS ${packed} OR NOT hash STREQUAL halogen_packed_plotly)
        file(ARCHIVE_CREATE OUTPUT ${packed} PATHS ${HALOGEN_PLOTLY} FORMAT raw COMPRESSION GZip)
        set(halogen_packed_plotly ${hash} CACHE INTERNAL "")
    endif()
else()
    message(STATUS "Building without plotly, which halogen view needs")
endif()

file(GLOB parts ${CMAKE_CURRENT_LIST_DIR}/page/*)
set_source_files_properties(view/page.cpp PROPERTIES OBJECT_DEPENDS "${parts};${packed}"
    COMPILE_DEFINITIONS
    "HALOGEN_PAGE=\"${CMAKE_CURRENT_LIST_DIR}/page/\";HALOGEN_PACKED_PLOTLY=\"${packed}\"")
