# The C++ compiler builds these, as nvcc takes several times longer. The examples cover the GPU.
# They stand for users' code, so no warning is an error here.
foreach(program pond marsh names library)
    add_executable(compatibility_${program} ${program}.cpp)
    target_link_libraries(compatibility_${program} PRIVATE halogen::halogen)
    target_compile_options(compatibility_${program} PRIVATE -O1)
endforeach()

add_executable(compatibility_storage storage.cpp)
halogen_model_sources(compatibility_storage storage_kernel.cpp)
target_link_libraries(compatibility_storage PRIVATE halogen::storage)
halogen_test(compatibility.Storage COMMAND compatibility_storage host)
halogen_test(compatibility.StorageOnGpu COMMAND compatibility_storage gpu LABELS gpu)

set(suites Library Flags OwnNames StoredFiles Marsh)
if(HALOGEN_EXAMPLES)
    list(APPEND suites Examples)
    halogen_python_test(compatibility.ExamplesOnGpu compatibility_test.py ARGUMENTS ExamplesOnGpu
                        LABELS gpu)
endif()
foreach(suite ${suites})
    halogen_python_test(compatibility.${suite} compatibility_test.py ARGUMENTS ${suite})
endforeach()

if(TARGET halogen_python)
    halogen_test(compatibility.Python COMMAND
        ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/compatibility_test.py Python)
    set_property(TEST compatibility.Python APPEND PROPERTY ENVIRONMENT
        PYTHONPATH=${halogen_support_dir}:${PROJECT_BINARY_DIR}/python
        HALOGEN_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache)
endif()
