find_program(CXXTESTGEN cxxtestgen REQUIRED)
find_path(CXXTEST_INCLUDE_DIR cxxtest/TestSuite.h REQUIRED)

function(halogen_python_has_h5py result python)
    execute_process(COMMAND ${python} -c "import h5py" RESULT_VARIABLE failed ERROR_QUIET)
    if(failed)
        set(${result} FALSE PARENT_SCOPE)
    endif()
endfunction()
find_program(HALOGEN_PYTHON python3 VALIDATOR halogen_python_has_h5py REQUIRED)

set(halogen_support_dir ${CMAKE_CURRENT_LIST_DIR})

# Any rank count on any machine, as root too, over shared memory only.
set(halogen_test_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_oob_tcp_if_include=lo
    UCX_TLS=self,sm HYDRA_IFACE=lo NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1
    OMP_WAIT_POLICY=passive PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=${halogen_support_dir}
    HALOGEN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} HALOGEN_MPIEXEC=${MPIEXEC_EXECUTABLE})
get_property(formats GLOBAL PROPERTY HALOGEN_FORMAT_PACKAGES)
list(JOIN formats , formats)
list(APPEND halogen_test_environment HALOGEN_FORMAT_PACKAGES=${formats})
# Otherwise mpirun lingers for two seconds after each exit status but 0, as of a skipped test.
list(APPEND halogen_test_environment OMPI_MCA_odls_base_sigkill_timeout=0)
# A sanitizer's report must not pass for a program's own exit status of 1.
list(APPEND halogen_test_environment
    ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1
    LSAN_OPTIONS=suppressions=${halogen_support_dir}/leaks.supp:print_suppressions=0
    UBSAN_OPTIONS=exitcode=99:print_stacktrace=1)
if(NOT DEFINED ENV{OMPI_MCA_btl})
    list(APPEND halogen_test_environment OMPI_MCA_btl=self,vader)
endif()

add_library(yield_when_idle MODULE ${halogen_support_dir}/yield_when_idle.cpp)
if(NOT halogen_mpi_kind STREQUAL halogen_open_mpi)
    list(APPEND halogen_test_environment LD_PRELOAD=$<TARGET_FILE:yield_when_idle>)
endif()

add_library(halogen_test_main OBJECT ${halogen_support_dir}/main.cpp)
target_include_directories(halogen_test_main SYSTEM PUBLIC ${CXXTEST_INCLUDE_DIR})
target_include_directories(halogen_test_main PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(halogen_test_main PUBLIC CXXTEST_HAVE_EH CXXTEST_HAVE_STD)
target_link_libraries(halogen_test_main PUBLIC halogen::comm)

set(halogen_test_seconds 60)
set(HALOGEN_TEST_PATIENCE 1 CACHE STRING "A whole number that multiplies the tests' time limits")
list(APPEND halogen_test_environment HALOGEN_TEST_PATIENCE=${HALOGEN_TEST_PATIENCE})

# halogen_test(NAME COMMAND ... [LABELS ...] [TIMEOUT seconds])
#
# Exit status 77 means skipped. The label "gpu" marks tests that need one; "long" marks those that
# scripts/test leaves out unless asked. A test is taken to hang after a minute; a GPU's after five,
# and a long one after thirty. A loaded machine is ten times slower, so give TIMEOUT to a test that
# takes over 4 s of CPU time. A folder's `halogen_test_seconds` stands in for the minute.
function(halogen_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;LABELS;TIMEOUT")
    set(seconds ${halogen_test_seconds})
    if(arg_TIMEOUT)
        set(seconds ${arg_TIMEOUT})
    elseif("long" IN_LIST arg_LABELS)
        set(seconds 1800)
    elseif("gpu" IN_LIST arg_LABELS AND seconds LESS 300)
        set(seconds 300)
    endif()
    math(EXPR seconds "${seconds} * ${HALOGEN_TEST_PATIENCE}")
    add_test(NAME ${name} COMMAND ${arg_COMMAND})
    set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}" SKIP_RETURN_CODE 77
                         ENVIRONMENT "${halogen_test_environment}" TIMEOUT ${seconds})
endfunction()

# halogen_test_program(NAME SUITES header... [SOURCES ...] [LIBRARIES ...])
#
# One translation unit from CxxTest suites. Run it with a suite's name, and perhaps a test's.
function(halogen_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SUITES;SOURCES;LIBRARIES")
    list(TRANSFORM arg_SUITES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
    set(runner ${CMAKE_CURRENT_BINARY_DIR}/${name}_runner.cpp)
    add_custom_command(OUTPUT ${runner} DEPENDS ${arg_SUITES}
        COMMAND ${CXXTESTGEN} --part --have-eh --have-std -o ${runner} ${arg_SUITES})
    add_executable(${name} ${runner} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE halogen_test_main ${arg_LIBRARIES})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    # Test code compiles several times faster so; the libraries under test stay optimised.
    set_source_files_properties(${runner} PROPERTIES COMPILE_OPTIONS -O1)
    halogen_warnings(${name})
endfunction()

# halogen_suite(PROGRAM SUITE [RANKS n...] [LABELS ...] [TIMEOUT seconds])
#
# Runs a suite: with RANKS, under mpirun on each count; without, as a process that never starts MPI.
function(halogen_suite program suite)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "TIMEOUT" "RANKS;LABELS")
    set(options LABELS ${arg_LABELS} TIMEOUT ${arg_TIMEOUT})
    if(NOT arg_RANKS)
        halogen_test(${suite} COMMAND ${program} ${suite} ${options})
    endif()
    foreach(ranks ${arg_RANKS})
        halogen_test(${suite}.${ranks} ${options} COMMAND
            ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:${program}> --mpi ${suite})
    endforeach()
endfunction()

# halogen_python_test(NAME FILE [ARGUMENTS ...] [LABELS ...] [TIMEOUT seconds])
function(halogen_python_test name file)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "TIMEOUT" "ARGUMENTS;LABELS")
    halogen_test(${name} LABELS ${arg_LABELS} TIMEOUT ${arg_TIMEOUT}
        COMMAND ${HALOGEN_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${arg_ARGUMENTS})
endfunction()
