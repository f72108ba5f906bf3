include(../support/doc_examples.cmake)
halogen_doc_examples(readme README.md LIBRARIES halogen::halogen ARGUMENTS --size 40x30 --verify)
halogen_doc_examples(api_manual docs/api.md LIBRARIES halogen::halogen)
foreach(example readme_1 api_manual_1)
    target_compile_options(${example} PRIVATE -O0)
endforeach()

halogen_python_test(docs.links links_test.py)
