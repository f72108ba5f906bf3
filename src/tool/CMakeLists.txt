add_executable(halogen_tool
    check.cpp
    diff.cpp
    extract.cpp
    files.cpp
    gather.cpp
    info.cpp
    info_input.cpp
    json.cpp
    main.cpp
    movie.cpp
    render.cpp
    setup/devices.cpp
    setup/new.cpp
    setup/toolchain.cpp
    stats.cpp
    steer.cpp
    terminal.cpp
    view/curves.cpp
    view/facts.cpp
    view/monitors.cpp
    view/page.cpp
    view/pictures.cpp
    view/probes.cpp
    view/selection.cpp
    view/thinning.cpp
    view/view.cpp)
target_include_directories(halogen_tool PRIVATE .)
target_link_libraries(halogen_tool PRIVATE
    halogen::io CLI11::CLI11 HDF5::HDF5 fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(halogen_tool PROPERTIES OUTPUT_NAME halogen EXPORT_NAME tool UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH_USE_LINK_PATH ON)
halogen_warnings(halogen_tool)

list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
get_target_property(boost Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
list(GET boost 0 boost)
set_property(SOURCE setup/devices.cpp PROPERTY COMPILE_DEFINITIONS
    "HALOGEN_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\""
    "HALOGEN_GPU_CODE=\"${architectures}\"" "HALOGEN_BOOST=\"${boost}\""
    "HALOGEN_MODEL_CXX=\"${halogen_model_cxx}\"" "HALOGEN_MODEL_NVCC=\"${halogen_model_nvcc}\"")
# The first two are slow to optimise, and take no time to run. The paths in the third must stay
# whole texts, as conda rewrites them when it installs the program.
set_source_files_properties(main.cpp json.cpp setup/devices.cpp PROPERTIES
    COMPILE_OPTIONS "-O0;-U_FORTIFY_SOURCE")

include(view/page.cmake)
