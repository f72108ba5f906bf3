add_executable(halogen_tool
    check.cpp
    devices.cpp
    diff.cpp
    extract.cpp
    files.cpp
    gather.cpp
    info.cpp
    info_input.cpp
    json.cpp
    main.cpp
    new.cpp
    render.cpp
    stats.cpp
    steer.cpp
    terminal.cpp)
target_link_libraries(halogen_tool PRIVATE
    halogen::io CLI11::CLI11 HDF5::HDF5 fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(halogen_tool PROPERTIES OUTPUT_NAME halogen EXPORT_NAME tool)
halogen_warnings(halogen_tool)

list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
set_source_files_properties(devices.cpp PROPERTIES COMPILE_DEFINITIONS
    "HALOGEN_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\";HALOGEN_GPU_CODE=\"${architectures}\"")
# These two are slow to optimise, and take no time to run.
set_source_files_properties(main.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)
