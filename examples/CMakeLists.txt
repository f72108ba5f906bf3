foreach(example heat2d heat3d life gray_scott wave2d wave3d cavity channel3d fdtd ising shock_tube
                windtunnel elastic3d scatter3d migration darcy convection channel tsunami tti)
    halogen_add_executable(${example} ${example}.cpp)
    halogen_warnings(${example})
endforeach()

# Host code, which nvcc need not see.
add_library(life_pattern STATIC life_pattern.cpp)
target_include_directories(life_pattern PUBLIC .)
target_link_libraries(life_pattern PUBLIC halogen::core PRIVATE ZLIB::ZLIB)
halogen_warnings(life_pattern)
target_link_libraries(life PRIVATE life_pattern)
