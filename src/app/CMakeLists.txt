halogen_module(app
    SOURCES
        flags/command_line.cpp
        flags/config_file.cpp
        flags/flag_value.cpp
        flags/flags.cpp
        flags/given_flags.cpp
        flags/help.cpp
        flags/program_flags.cpp
        flags/resolve.cpp
        job/changes.cpp
        job/failure.cpp
        job/inputs.cpp
        job/job.cpp
        job/listener.cpp
        job/monitors.cpp
        job/outputs.cpp
        job/program.cpp
        job/restart.cpp
        job/signals.cpp
        job/verify.cpp
        report/console.cpp
        report/plan.cpp
        report/progress.cpp
        report/renamed_flags.cpp
        report/report.cpp
        report/reporter.cpp
        report/resources_used.cpp
    HEADERS
        extras.hpp
        job/program.hpp
        job/restart.hpp
        run.hpp
        run_options.hpp)
target_link_libraries(halogen_app
    PUBLIC halogen::simulators halogen::solvers halogen::io
    PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_include_directories(halogen_app SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
# This code is slow to optimise, and takes no time to run.
target_compile_options(halogen_app PRIVATE -Og)
set_source_files_properties(flags/command_line.cpp flags/config_file.cpp report/report.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)

# halogen::halogen and <halogen/halogen.hpp>: everything.
set(umbrella ${halogen_include_dir}/halogen/halogen.hpp)
configure_file(halogen.hpp ${umbrella} COPYONLY)
add_library(halogen_halogen INTERFACE)
add_library(halogen::halogen ALIAS halogen_halogen)
target_sources(halogen_halogen INTERFACE
    FILE_SET HEADERS BASE_DIRS ${halogen_include_dir} FILES ${umbrella})
target_link_libraries(halogen_halogen INTERFACE halogen::app)
set_target_properties(halogen_halogen PROPERTIES EXPORT_NAME halogen)
set_property(GLOBAL APPEND PROPERTY HALOGEN_MODULES halogen_halogen)
