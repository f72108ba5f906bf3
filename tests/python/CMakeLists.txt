if(NOT TARGET halogen_python)
    return()
endif()

# Models are compiled once for all of these, unless a test has a cache of its own.
function(python_test name file)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LABELS")
    halogen_test(python.${name} TIMEOUT 900 LABELS ${arg_LABELS} COMMAND ${Python_EXECUTABLE} -m pytest
                 -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_property(TEST python.${name} APPEND PROPERTY ENVIRONMENT
        HALOGEN_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache NPY_PROMOTION_STATE=weak
        PYTHONPATH=${halogen_support_dir}:${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/examples/python)
endfunction()

foreach(name expressions mistakes models simulator jobs cache datasets)
    python_test(${name} ${name}_test.py)
endforeach()
if(HALOGEN_EXAMPLES)
    python_test(examples examples_test.py)
endif()
python_test(gpu gpu_test.py LABELS gpu)
python_test(pip pip_test.py LABELS long)
