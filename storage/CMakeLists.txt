halogen_module(storage
    SOURCES
        errors.cpp
    HEADERS
        allocation.hpp
        buffer.hpp
        cuda_array.hpp
        cuda_check.hpp
        deep_copy.hpp
        device.hpp
        errors.hpp
        event.hpp
        graph.hpp
        handle.hpp
        pool.hpp
        profiler.hpp
        space.hpp
        storage.hpp
        stream.hpp
        strided_copy.hpp
        view.hpp)
target_link_libraries(halogen_storage PUBLIC halogen::core PRIVATE fmt::fmt Threads::Threads)
if(HALOGEN_HAS_CUDA)
    # Static, so that programs start on machines with no CUDA installed.
    target_link_libraries(halogen_storage PUBLIC CUDA::cudart_static)
endif()
