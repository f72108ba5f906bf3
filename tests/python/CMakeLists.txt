# Never built: it gives clang-tidy a command for these headers.
add_library(printed_headers OBJECT EXCLUDE_FROM_ALL printed_headers.cpp)
target_link_libraries(printed_headers PRIVATE halogen::simulators)

if(NOT TARGET halogen_python)
    return()
endif()

# Models are compiled once for all of these, unless a test has a cache of its own.
function(python_test name file marks)
    cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "LABELS")
    halogen_test(python.${name} TIMEOUT 900 LABELS ${arg_LABELS} COMMAND ${Python_EXECUTABLE} -m pytest
                 -q -p no:cacheprovider -m ${marks} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_property(TEST python.${name} APPEND PROPERTY ENVIRONMENT
        HALOGEN_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache NPY_PROMOTION_STATE=weak
        PYTHONPATH=${halogen_support_dir}:${CMAKE_CURRENT_SOURCE_DIR}:${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/examples/python:${PROJECT_SOURCE_DIR}/benchmarks/models)
endfunction()

set(with_gpu_cases algebra expressions geometry gradients members models passes simulator tracers
                   vectors views)
if(HALOGEN_EXAMPLES)
    list(APPEND with_gpu_cases examples production)
endif()
foreach(name adjoint mistakes tracing jobs restarts cache datasets folders notebook tool
             ${with_gpu_cases})
    python_test(${name} ${name}_test.py "not gpu")
endforeach()
foreach(name ${with_gpu_cases})
    python_test(${name}OnGpu ${name}_test.py gpu LABELS gpu)
endforeach()
if(HALOGEN_EXAMPLES)
    python_test(viewer viewer_test.py "not gpu")
endif()
python_test(frameworks frameworks_test.py "not gpu")
python_test(frameworksOnGpu frameworks_test.py gpu LABELS gpu)
python_test(pip pip_test.py "not gpu" LABELS long)
