# The C++ compiler builds these, as nvcc takes several times longer. The examples cover the GPU.
foreach(program mixer faulty hosted sounder surge direct_use)
    add_executable(${program} ${program}.cpp)
    target_link_libraries(${program} PRIVATE halogen::halogen)
    halogen_warnings(${program})
endforeach()
set_source_files_properties(mixer.cpp faulty.cpp hosted.cpp sounder.cpp surge.cpp
                            PROPERTIES COMPILE_OPTIONS -O1)

halogen_test_program(app_suites SUITES flag_names_test.hpp library_test.hpp
                     LIBRARIES halogen::halogen)
halogen_suite(app_suites FlagNamesTest)
halogen_suite(app_suites LibraryTest RANKS 2)

set(halogen_test_seconds 180) # Each of these starts dozens of jobs.
function(app_tests file)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LABELS")
    foreach(suite ${arg_UNPARSED_ARGUMENTS})
        halogen_python_test(app.${suite} ${file} ARGUMENTS ${suite} LABELS ${arg_LABELS})
    endforeach()
endfunction()

app_tests(test_failures.py Exceptions)
app_tests(test_hosted.py MpiThreads InnerSimulators Overrides BlowUp Shutdown)
set(bad_disk HALOGEN_BAD_DISK=$<TARGET_FILE:bad_disk>)
halogen_python_test(app.Kills test_kills.py ARGUMENTS 16)
halogen_python_test(app.ThousandKills test_kills.py ARGUMENTS 1000 LABELS long)
set_tests_properties(app.ThousandKills PROPERTIES TIMEOUT 3600 RUN_SERIAL TRUE)
set_property(TEST app.Kills app.ThousandKills APPEND PROPERTY ENVIRONMENT ${bad_disk})
if(halogen_mpi_kind STREQUAL halogen_open_mpi) # It needs that launcher's settings.
    app_tests(test_hosts.py Hosts)
endif()
app_tests(test_points.py Points)
app_tests(test_mistakes.py Mistakes)
if(HALOGEN_EXAMPLES)
    app_tests(test_flags.py Flags BadInput)
    app_tests(test_inputs.py ConfigFiles Stations Forcing)
    app_tests(test_inputs.py ForcingGpu LABELS gpu)
    app_tests(test_restarts.py Restarts Interruptions)
    app_tests(test_changed_restarts.py ChangedRestarts)
    app_tests(test_folders.py Reruns Branches KilledWhileMoving LostFolders BadDisks ManyProbes)
    set_property(TEST app.Reruns app.Branches app.KilledWhileMoving app.LostFolders app.BadDisks
                 APPEND PROPERTY ENVIRONMENT ${bad_disk})
    app_tests(test_heat.py Cpu)
    app_tests(test_heat.py Gpu GpuDirect LABELS gpu)
    app_tests(test_transports.py Transports LABELS gpu)
    set_property(TEST app.Transports APPEND PROPERTY ENVIRONMENT
                 HALOGEN_FAKE_NCCL=$<TARGET_FILE_DIR:fake_nccl>)
endif()

# Never built: it gives clang-tidy a command for the model without its mistakes.
add_library(no_mistake OBJECT EXCLUDE_FROM_ALL mistakes.cpp)
target_link_libraries(no_mistake PRIVATE halogen::halogen)
