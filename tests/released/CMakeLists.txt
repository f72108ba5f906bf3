# Never edited: see README.md. So no warning is an error here, whatever later compilers find.
halogen_add_executable(released_pond pond.cpp)
halogen_add_executable(released_library library.cpp)

add_executable(released_names names.cpp)
target_link_libraries(released_names PRIVATE halogen::halogen)

add_executable(released_storage storage.cpp)
halogen_model_sources(released_storage storage_kernel.cpp)
target_link_libraries(released_storage PRIVATE halogen::storage)

halogen_test(released.Storage COMMAND released_storage host)
halogen_test(released.Storage.gpu COMMAND released_storage gpu LABELS gpu)

set(places $<TARGET_FILE_DIR:released_pond> ${MPIEXEC_EXECUTABLE})
foreach(suite OwnNames OtherFlags)
    halogen_python_test(released.${suite} released_test.py ARGUMENTS ${places} cpu ${suite})
endforeach()
set(suites Library Flags Files)
if(HALOGEN_EXAMPLES)
    list(APPEND suites Examples)
endif()
foreach(suite ${suites})
    halogen_python_test(released.${suite} released_test.py ARGUMENTS ${places} cpu ${suite})
    halogen_python_test(released.${suite}.gpu released_test.py ARGUMENTS ${places} cuda ${suite}
                        LABELS gpu)
endforeach()

add_executable(released_marsh second/marsh.cpp)
target_link_libraries(released_marsh PRIVATE halogen::halogen)
foreach(suite SecondLibrary SecondFiles)
    halogen_python_test(released.${suite} second_test.py ARGUMENTS ${places} cpu ${suite})
endforeach()
if(TARGET halogen_python)
    halogen_test(released.SecondPython COMMAND
        ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/second_test.py ${places} cpu SecondPython)
    set_property(TEST released.SecondPython APPEND PROPERTY ENVIRONMENT
        PYTHONPATH=${PROJECT_BINARY_DIR}/python HALOGEN_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache)
endif()
