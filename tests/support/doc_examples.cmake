include_guard(GLOBAL)

add_library(halogen_skip_without_gpu OBJECT ${CMAKE_CURRENT_LIST_DIR}/skip_without_gpu.cpp)
target_link_libraries(halogen_skip_without_gpu PUBLIC halogen::storage)

# halogen_doc_examples(NAME FILE LIBRARIES ... [MODELS] [ARGUMENTS ...])
#
# Compiles each example of the Markdown FILE, a path from the project's root, as NAME_1, NAME_2...
# The target NAME builds them all. One with a main is also a test, run with ARGUMENTS in a folder
# of its own. MODELS compiles them as models are. The opening fence says what an example needs:
#
#   ```cpp       nothing
#   ```cpp gpu   a GPU to run
#   ```cuda      nvcc to compile, and a GPU to run
#
# Any other fence, such as ```c++, is left alone.
function(halogen_doc_examples name file)
    cmake_parse_arguments(PARSE_ARGV 2 arg "MODELS" "" "LIBRARIES;ARGUMENTS")
    set(path ${PROJECT_SOURCE_DIR}/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} page)
    add_custom_target(${name})

    set(rest "${page}")
    set(number 0)
    while(rest MATCHES "\n```(cpp|cpp gpu|cuda)\n(.*)")
        set(kind "${CMAKE_MATCH_1}")
        set(rest "${CMAKE_MATCH_2}")
        math(EXPR number "${number} + 1")
        string(FIND "${page}" "${rest}" start REVERSE)
        string(SUBSTRING "${page}" 0 ${start} before)
        string(FIND "${rest}" "\n```" length)
        string(SUBSTRING "${rest}" 0 ${length} code)
        if(kind STREQUAL "cuda" AND NOT HALOGEN_HAS_CUDA)
            continue()
        endif()

        # Compilers then report faults at their line in FILE.
        string(REGEX REPLACE "[^\n]" "" newlines "${before}")
        string(LENGTH "${newlines}\n" line)
        set(example ${name}_${number})
        set(folder ${CMAKE_CURRENT_BINARY_DIR}/${example})
        file(CONFIGURE OUTPUT ${folder}/example.cpp @ONLY
             CONTENT "#line @line@ \"@path@\"\n@code@\n")

        if(code MATCHES "int main\\(")
            add_executable(${example})
            set_target_properties(${example} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
            set(labels "")
            if(NOT kind STREQUAL "cpp")
                set(labels gpu)
                target_link_libraries(${example} PRIVATE halogen_skip_without_gpu)
            endif()
            halogen_test(${example} COMMAND ${example} ${arg_ARGUMENTS} LABELS ${labels})
            set_tests_properties(${example} PROPERTIES WORKING_DIRECTORY ${folder})
        else()
            add_library(${example} OBJECT)
        endif()
        if(arg_MODELS OR kind STREQUAL "cuda")
            halogen_model_sources(${example} ${folder}/example.cpp)
        else()
            target_sources(${example} PRIVATE ${folder}/example.cpp)
        endif()
        target_link_libraries(${example} PRIVATE ${arg_LIBRARIES})
        halogen_warnings(${example})
        add_dependencies(${name} ${example})
    endwhile()
    if(number EQUAL 0)
        message(FATAL_ERROR "${file} has no examples to compile")
    endif()
endfunction()

# halogen_doc_header(HEADER FILE)
#
# Joins the ```cpp examples of a page whose later examples use earlier ones, for a test to include.
function(halogen_doc_header header file)
    set(path ${PROJECT_SOURCE_DIR}/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} rest)
    set(code "")
    # The prose turns into blank lines, so that compilers report faults at their line in FILE.
    while(rest MATCHES "\n```cpp\n(.*)")
        set(block "${CMAKE_MATCH_1}")
        string(FIND "${rest}" "${block}" start REVERSE)
        string(SUBSTRING "${rest}" 0 ${start} prose)
        string(REGEX REPLACE "[^\n]" "" prose "${prose}")
        string(FIND "${block}" "\n```" length)
        string(SUBSTRING "${block}" ${length} -1 rest)
        string(SUBSTRING "${block}" 0 ${length} block)
        string(APPEND code "${prose}${block}")
    endwhile()
    file(CONFIGURE OUTPUT ${header} @ONLY CONTENT "#line 1 \"@path@\"\n@code@\n")
endfunction()
