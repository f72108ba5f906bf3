add_library(bench_storage OBJECT storage.cpp)
target_link_libraries(bench_storage PUBLIC halogen::storage)
halogen_warnings(bench_storage)
