set(halogen_include_dir ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${halogen_include_dir}/halogen)

# Turns on the warnings that Halogen's own code is held to. g++ 12 sees overlaps in string sums, and
# clang blames callers for what libstdc++ 12's stable_sort uses, and calls a model's constant unused
# if only the GPU's code reads it.
function(halogen_warnings target)
    target_compile_options(${target} PRIVATE
        $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra>
        $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>
        $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations -Wno-unused-const-variable>
        $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${HALOGEN_WERROR}>>:-Werror>
        $<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${HALOGEN_WERROR}>>:-Werror=all-warnings>)
endfunction()

# halogen_module(NAME SOURCES ... [CUDA_SOURCES ...] HEADERS ...)
#
# Makes the library halogen::NAME from the current directory, which becomes <halogen/NAME/...>.
# HEADERS are the ones to install. CUDA_SOURCES are left out of a build without CUDA.
function(halogen_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;CUDA_SOURCES;HEADERS")
    set(target halogen_${name})
    set(link ${halogen_include_dir}/halogen/${name})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${link} SYMBOLIC)
    list(TRANSFORM arg_HEADERS PREPEND ${link}/)

    add_library(${target} STATIC ${arg_SOURCES})
    add_library(halogen::${name} ALIAS ${target})
    if(HALOGEN_HAS_CUDA)
        target_sources(${target} PRIVATE ${arg_CUDA_SOURCES})
        # CUDA errors name their place, which should not depend on where Halogen was built.
        target_compile_options(${target} PRIVATE
            $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
    endif()
    target_sources(${target} PUBLIC
        FILE_SET HEADERS BASE_DIRS ${halogen_include_dir} FILES ${arg_HEADERS})
    target_compile_features(${target} PUBLIC cxx_std_20)
    target_compile_options(${target} PRIVATE ${halogen_default_optimisation})
    set_target_properties(${target} PROPERTIES HALOGEN_MODULE ON
        EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON CUDA_STANDARD 20 CXX_EXTENSIONS OFF)
    # A first build would spend most of its time on parsing the same headers again.
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
    set_source_files_properties(${arg_CUDA_SOURCES} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    halogen_warnings(${target})
    set_property(GLOBAL APPEND PROPERTY HALOGEN_MODULES ${target})
endfunction()
