halogen_module(app
    SOURCES
        command_line.cpp
        config_file.cpp
        console.cpp
        failure.cpp
        flag_value.cpp
        flags.cpp
        given_flags.cpp
        help.cpp
        job.cpp
        job_setup.cpp
        job_steering.cpp
        monitors.cpp
        plan.cpp
        program.cpp
        progress.cpp
        report.cpp
        resolve.cpp
        resources_used.cpp
        signals.cpp
        verify.cpp
    HEADERS
        extras.hpp
        flag_names.hpp
        program.hpp
        run.hpp
        run_options.hpp)
target_link_libraries(halogen_app
    PUBLIC halogen::simulators halogen::io
    PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
# This code is slow to optimise, and takes no time to run.
target_compile_options(halogen_app PRIVATE -Og)
set_source_files_properties(command_line.cpp config_file.cpp report.cpp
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
