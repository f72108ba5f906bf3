# The Python package. In the build tree it is python/halogen, with links to these sources.

function(halogen_python_has_numpy result python)
    execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE failed ERROR_QUIET)
    if(failed)
        set(${result} FALSE PARENT_SCOPE)
    endif()
endfunction()
if(NOT Python_EXECUTABLE)
    find_program(Python_EXECUTABLE python3 VALIDATOR halogen_python_has_numpy)
endif()
if(Python_EXECUTABLE)
    find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
endif()
if(Python_FOUND)
    # pip puts it among the interpreter's packages.
    find_package(pybind11 2.10 CONFIG QUIET HINTS ${Python_SITELIB}/pybind11)
endif()
if(NOT pybind11_FOUND)
    set(how STATUS)
    if(NOT HALOGEN_PYTHON_PACKAGE STREQUAL "AUTO")
        set(how FATAL_ERROR)
    endif()
    message(${how} "The Python package needs Python 3.11 with its headers and NumPy, and pybind11: "
                   "python3-dev, python3-numpy and pybind11-dev on Debian and Ubuntu")
    return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/halogen)
Python_add_library(halogen_python MODULE WITH_SOABI
    loaded_model.cpp module.cpp numerics.cpp process.cpp program.cpp recorders.cpp session.cpp
    solver.cpp tape.cpp views.cpp)
set_target_properties(halogen_python PROPERTIES OUTPUT_NAME _engine UNITY_BUILD ON
    LIBRARY_OUTPUT_DIRECTORY $<1:${package}> CXX_VISIBILITY_PRESET hidden HALOGEN_MODULE ON
    INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(halogen_python PRIVATE pybind11::headers halogen::halogen)
# It only passes calls on, and is slow to optimise.
target_compile_options(halogen_python PRIVATE -Og -Wno-attributes)
halogen_warnings(halogen_python)
# Compiled models call the engine in it, and find it among what is loaded by this name.
set(engine core storage fields simulators)
list(TRANSFORM engine REPLACE .+ "$<TARGET_FILE:halogen_\\0>")
target_link_options(halogen_python PRIVATE LINKER:-soname,libhalogen_engine.so
                    LINKER:--whole-archive ${engine} LINKER:--no-whole-archive)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/halogen
     halogen/*.py halogen/py.typed)
foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    file(MAKE_DIRECTORY ${package}/${folder})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/halogen/${source} ${package}/${source} SYMBOLIC)
endforeach()
file(CREATE_LINK ${halogen_include_dir} ${package}/include SYMBOLIC)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/bin ${package}/bin SYMBOLIC)

# How to compile a model: the compiler, and then a flag on each line. The target is never built.
add_library(halogen_python_model INTERFACE)
target_link_libraries(halogen_python_model INTERFACE halogen::core halogen::model_flags)
set(compilers "$<$<COMPILE_LANGUAGE:CXX>:${halogen_model_cxx}>$<$<COMPILE_LANGUAGE:CUDA>:${halogen_model_nvcc}>")
file(GENERATE OUTPUT ${package}/compile_$<COMPILE_LANGUAGE>.txt CONTENT "${compilers}
$<JOIN:$<TARGET_PROPERTY:halogen_python_model,INTERFACE_COMPILE_OPTIONS>,\n>
-D$<JOIN:$<TARGET_PROPERTY:halogen_python_model,INTERFACE_COMPILE_DEFINITIONS>,\n-D>
-I$<JOIN:$<TARGET_PROPERTY:Boost::headers,INTERFACE_INCLUDE_DIRECTORIES>,\n-I>
" CONDITION $<NOT:$<COMPILE_LANGUAGE:C>> TARGET halogen_python_model)

if(HALOGEN_PYTHON_DESTINATION)
    set(to ${HALOGEN_PYTHON_DESTINATION}/halogen)
    install(DIRECTORY halogen/ DESTINATION ${to} COMPONENT python
            FILES_MATCHING PATTERN *.py PATTERN py.typed PATTERN __pycache__ EXCLUDE)
    install(TARGETS halogen_python DESTINATION ${to} COMPONENT python)
    install(TARGETS halogen_tool DESTINATION ${to}/bin COMPONENT python)
    install(FILES ${package}/compile_CXX.txt ${package}/compile_CUDA.txt
            DESTINATION ${to} COMPONENT python OPTIONAL)
    foreach(layer src/core storage src/fields simulators)
        cmake_path(GET layer FILENAME name)
        install(DIRECTORY ${PROJECT_SOURCE_DIR}/${layer}/ DESTINATION ${to}/include/halogen/${name}
                COMPONENT python FILES_MATCHING PATTERN *.hpp PATTERN *.cuh)
    endforeach()
endif()
