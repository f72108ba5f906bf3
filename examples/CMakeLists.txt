foreach(example heat2d heat3d)
    halogen_add_executable(${example} ${example}.cpp)
    halogen_warnings(${example})
endforeach()
