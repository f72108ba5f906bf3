# A project outside Halogen, which finds it installed or fetches it from HALOGEN_URL.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(HALOGEN_URL)
    include(FetchContent)
    FetchContent_Declare(halogen GIT_REPOSITORY ${HALOGEN_URL} GIT_TAG main)
    FetchContent_MakeAvailable(halogen)
else()
    find_package(halogen 0.1 REQUIRED)
endif()

halogen_add_executable(blur blur.cpp)
