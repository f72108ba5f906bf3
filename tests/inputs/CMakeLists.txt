# Compiled by the C++ compiler even where there is CUDA: files do not depend on the back end.
add_executable(sample_job sample_job.cpp)
target_link_libraries(sample_job PRIVATE halogen::app)
target_compile_options(sample_job PRIVATE -O1)
halogen_warnings(sample_job)

halogen_python_test(Load load_test.py TIMEOUT 300)
halogen_python_test(Images images_test.py)
halogen_python_test(LoadNetcdf netcdf_test.py)
halogen_python_test(LoadOptions options_test.py TIMEOUT 300)
halogen_python_test(LoadCoordinates coordinates_test.py TIMEOUT 300)
if(HALOGEN_EXAMPLES)
    halogen_python_test(LoadForcing forcing_test.py TIMEOUT 300)
endif()
halogen_python_test(MissingLibraries libraries_test.py)
halogen_python_test(LoadSurveys surveys_test.py)
halogen_python_test(LoadMaps maps_test.py)
halogen_python_test(LoadMeshes meshes_test.py)
halogen_python_test(DamagedInputs damage_test.py TIMEOUT 300)

halogen_test_program(absent_formats_test SUITES absent_formats_test.hpp
                     SOURCES ${PROJECT_SOURCE_DIR}/io/input/formats/absent.cpp)
halogen_suite(absent_formats_test AbsentFormatsTest)
