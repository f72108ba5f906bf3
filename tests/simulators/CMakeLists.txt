halogen_test_program(simulators_test
    SUITES binomial_test.hpp changes_test.hpp field_plan_test.hpp members_test.hpp planning_test.hpp
           same_bits_test.hpp same_bits_gpu_test.hpp
           points_test.hpp reads_test.hpp simulator_test.hpp statistics_test.hpp time_test.hpp
           transports_gpu_test.hpp tuner_test.hpp
    LIBRARIES halogen::simulators halogen::io fmt::fmt)
halogen_model_sources(simulators_test change_checks.cpp point_checks.cpp simulator_checks.cpp statistics_checks.cpp
                      time_checks.cpp zoo_layered.cpp zoo_masked.cpp zoo_plain.cpp zoo_rich.cpp zoo_sparse.cpp zoo_termed.cpp
                      zoo_timed.cpp)
# The suites test the plans that follow from lists of reads, which only an optimiser can confirm.
target_compile_definitions(simulators_test PRIVATE $<$<NOT:$<CONFIG:Release>>:HALOGEN_TRUST_READS>)
if(HALOGEN_HAS_CUDA)
    target_sources(simulators_test PRIVATE no_ipc.cpp)
    target_link_options(simulators_test PRIVATE LINKER:--wrap=cudaIpcOpenMemHandle)
endif()

halogen_suite(simulators_test SameBitsTest RANKS 1 2 3 4 5 6 7 TIMEOUT 300)
halogen_suite(simulators_test BoundaryMixTest RANKS 1 6 TIMEOUT 300)
halogen_suite(simulators_test ManyTilesTest RANKS 1 2 TIMEOUT 300)
halogen_suite(simulators_test ReferenceTest)
halogen_suite(simulators_test BinomialTest)
halogen_suite(simulators_test FieldPlanTest)
halogen_suite(simulators_test ReadsTest RANKS 1 2)
halogen_suite(simulators_test SimulatorTest RANKS 1 2 4)
halogen_suite(simulators_test ChangesTest RANKS 1 2)
halogen_suite(simulators_test MembersTest RANKS 1 2 4)
halogen_suite(simulators_test PointsTest RANKS 1 2 4)
halogen_suite(simulators_test TimeTest RANKS 1 3 TIMEOUT 300)
halogen_suite(simulators_test StatisticsTest RANKS 1 2 4)
halogen_suite(simulators_test PlanningTest RANKS 1 2)
halogen_suite(simulators_test TunerTest RANKS 1 2)
halogen_suite(simulators_test BalanceTest RANKS 2 4)
halogen_suite(simulators_test LargeGridTest RANKS 1 TIMEOUT 300)

# One rank takes half a minute, and over ten times that where a dozen tests take turns on the GPU.
halogen_suite(simulators_test SameBitsGpuTest RANKS 1 2 3 4 5 6 7 LABELS gpu TIMEOUT 900)
halogen_suite(simulators_test ManyTilesGpuTest RANKS 1 2 LABELS gpu)
halogen_suite(simulators_test KernelsGpuTest RANKS 1 LABELS gpu)
halogen_suite(simulators_test TransportsGpuTest RANKS 1 2 3 4 8 LABELS gpu)
halogen_suite(simulators_test NcclGpuTest RANKS 1 2 3 8 LABELS gpu)
halogen_suite(simulators_test LinksGpuTest RANKS 3 LABELS gpu)
halogen_suite(simulators_test SimulatorGpuTest RANKS 1 4 LABELS gpu)
halogen_suite(simulators_test ChangesGpuTest RANKS 1 2 LABELS gpu)
halogen_suite(simulators_test MembersGpuTest RANKS 1 2 4 LABELS gpu)
halogen_suite(simulators_test PointsGpuTest RANKS 1 4 LABELS gpu)
halogen_suite(simulators_test TimeGpuTest RANKS 1 2 LABELS gpu)
halogen_suite(simulators_test StatisticsGpuTest RANKS 1 2 LABELS gpu)
halogen_suite(simulators_test BalanceGpuTest RANKS 2 LABELS gpu)
halogen_suite(simulators_test CrampedGpuTest RANKS 1 LABELS gpu)
set_tests_properties(CrampedGpuTest.1 PROPERTIES RUN_SERIAL ON) # It fills the card.
halogen_suite(simulators_test LargeGridGpuTest RANKS 1 LABELS gpu)

find_program(COMPUTE_SANITIZER compute-sanitizer HINTS ${CUDAToolkit_BIN_DIR})
function(sanitized tool ranks)
    list(JOIN ARGN "." name)
    # MPI's own probing of pointers makes CUDA calls fail on purpose.
    halogen_test(${name}.${ranks}.${tool} LABELS gpu long
        COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} ${COMPUTE_SANITIZER} --tool ${tool}
                --report-api-errors no --error-exitcode 1
                $<TARGET_FILE:simulators_test> --mpi ${ARGN})
    set_tests_properties(${name}.${ranks}.${tool} PROPERTIES
                         SKIP_REGULAR_EXPRESSION "skipped: there is no GPU")
endfunction()
if(HALOGEN_HAS_CUDA AND COMPUTE_SANITIZER)
    foreach(tool memcheck racecheck)
        sanitized(${tool} 1 KernelsGpuTest test_each_kernel)
        sanitized(${tool} 1 KernelsGpuTest test_each_kernel_with_marks)
        sanitized(${tool} 1 KernelsGpuTest test_heavy_kernels_mirror_any_faces)
        sanitized(${tool} 1 KernelsGpuTest test_a_heavy_tile_may_end_at_a_mirror)
        sanitized(${tool} 1 SimulatorGpuTest test_exact_reductions)
    endforeach()
    sanitized(memcheck 1 SameBitsGpuTest test_awkward_shapes)
    sanitized(memcheck 2 SameBitsGpuTest test_small_grids)
    sanitized(memcheck 2 TransportsGpuTest test_peer)
    sanitized(memcheck 1 SimulatorGpuTest)
    sanitized(memcheck 1 MembersGpuTest test_the_zoo)
    sanitized(memcheck 1 PointsGpuTest)
    sanitized(memcheck 1 TimeGpuTest)
    sanitized(memcheck 1 StatisticsGpuTest)
endif()
