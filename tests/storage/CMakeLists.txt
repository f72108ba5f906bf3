include(../support/doc_examples.cmake)

set(suites allocation_test.hpp buffer_test.hpp view_test.hpp strided_copy_test.hpp
           deep_copy_test.hpp pool_test.hpp no_device_test.hpp host_memory_test.hpp)
if(HALOGEN_HAS_CUDA)
    # The context suite is first: it needs a process that has not used the GPU yet.
    list(PREPEND suites context_test.hpp)
    list(APPEND suites handle_test.hpp device_test.hpp fault_test.hpp)
endif()
halogen_test_program(storage_test SUITES ${suites} LIBRARIES halogen::storage Threads::Threads)

foreach(suite Allocation Buffer View StridedCopy DeepCopy Pool NoDevice HostMemory)
    halogen_suite(storage_test ${suite}Test)
endforeach()
set_property(TEST NoDeviceTest APPEND PROPERTY ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

# These make no CUDA call fail, so any report from the sanitizer is a fault.
set(clean_suites Allocation Buffer StridedCopy DeepCopy Pool)
if(HALOGEN_HAS_CUDA)
    halogen_model_sources(storage_test view_kernel.cu)
    list(APPEND clean_suites Handle Device)
    foreach(suite Context Fault)
        halogen_suite(storage_test ${suite}GpuTest LABELS gpu)
    endforeach()
    find_program(COMPUTE_SANITIZER compute-sanitizer HINTS ${CUDAToolkit_BIN_DIR})
endif()
halogen_suite(storage_test LargeCopyGpuTest LABELS gpu)
foreach(suite ${clean_suites})
    halogen_suite(storage_test ${suite}GpuTest LABELS gpu)
    if(HALOGEN_HAS_CUDA AND COMPUTE_SANITIZER)
        halogen_test(${suite}GpuTest.sanitized LABELS gpu long
            COMMAND ${COMPUTE_SANITIZER} --leak-check full --error-exitcode 1
                    $<TARGET_FILE:storage_test> ${suite}GpuTest)
        set_tests_properties(${suite}GpuTest.sanitized PROPERTIES
                             SKIP_REGULAR_EXPRESSION "skipped: there is no GPU")
    endif()
endforeach()

halogen_doc_examples(storage_doc docs/storage.md LIBRARIES halogen::storage)
