halogen_module(core
    SOURCES
        geometry/boundary.cpp
        geometry/boundary_text.cpp
        geometry/geometry.cpp
        geometry/stack.cpp
        model/parameter_help.cpp
        model/run_record.cpp
        model/schema.cpp
        model/table.cpp
        numerics/exact_sum.cpp
        records.cpp
        runtime.cpp
        text.cpp
    HEADERS
        error.hpp
        geometry/boundary.hpp
        geometry/clock.hpp
        geometry/coord.hpp
        geometry/geometry.hpp
        geometry/reach.hpp
        geometry/stack.hpp
        geometry/stencil.hpp
        model/axis_table.hpp
        macros.hpp
        model/aggregates.hpp
        model/expanded_reads.hpp
        model/field_lists.hpp
        model/hooks.hpp
        model/lattice.hpp
        model/layers.hpp
        model/model_checks.hpp
        model/model_place.hpp
        model/neighbours.hpp
        model/parameter_help.hpp
        model/place.hpp
        model/reads.hpp
        model/run_record.hpp
        model/schema.hpp
        model/site.hpp
        model/table.hpp
        model/traits.hpp
        numerics/elementary.hpp
        numerics/exact_sum.hpp
        numerics/half.hpp
        numerics/math.hpp
        numerics/numpy.hpp
        numerics/powers.hpp
        numerics/quotients.hpp
        numerics/random.hpp
        numerics/special.hpp
        numerics/stencil_weights.hpp)
target_link_libraries(halogen_core PUBLIC Boost::headers PRIVATE fmt::fmt)
target_compile_definitions(halogen_core PUBLIC
    HALOGEN_HAS_CUDA=$<BOOL:${HALOGEN_HAS_CUDA}> HALOGEN_VERSION="${PROJECT_VERSION}"
    BOOST_PP_VARIADICS=1)

# See runtime.cpp. A program shows the symbol to the shared objects that it opens, and none of those
# may be unloaded, as the runtime may hold its code.
string(MAKE_C_IDENTIFIER halogen_runtime_${PROJECT_VERSION} runtime)
target_compile_definitions(halogen_core PRIVATE HALOGEN_DETAIL_RUNTIME=${runtime})
target_link_options(halogen_core INTERFACE
    "$<HOST_LINK:LINKER:--export-dynamic-symbol=${runtime},-z,nodelete>")

# The same bits everywhere: nothing is contracted or reordered. g++ 12's straight-line vectoriser
# makes fused multiply-adds in spite of -ffp-contract=off. The other two flags change no value;
# they let loops with branches and square roots vectorise.
set(exact -ffp-contract=off -fno-fast-math -fno-tree-slp-vectorize -fno-trapping-math
          -fno-math-errno)
list(TRANSFORM exact PREPEND -Xcompiler= OUTPUT_VARIABLE exact_under_nvcc)
target_compile_options(halogen_core PUBLIC
    "$<$<COMPILE_LANGUAGE:CXX>:${exact}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:${exact_under_nvcc};-fmad=false;--expt-relaxed-constexpr>"
    # nvcc's defaults, which a project's --use_fast_math would change.
    "$<$<COMPILE_LANGUAGE:CUDA>:-ftz=false;-prec-div=true;-prec-sqrt=true>"
    # Otherwise a call to host code is a warning and an empty kernel.
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=cross-execution-space-call>")
# On a link line, these flags would make the whole program flush subnormal numbers to zero.
target_link_options(halogen_core INTERFACE
    "$<$<LINK_LANGUAGE:CXX>:-fno-fast-math;-fno-unsafe-math-optimizations>")
