# Builds as part of Lay, or by itself against an installation.
cmake_minimum_required(VERSION 3.20)
project(LayExamples LANGUAGES CXX)

if(NOT TARGET Lay::layc)
    find_package(Lay REQUIRED)
endif()
find_package(OpenMP REQUIRED)

add_executable(nbody nbody/main.cpp)
lay_add_kernels(nbody nbody/nbody.lay)
target_link_libraries(nbody PRIVATE OpenMP::OpenMP_CXX)

add_executable(dimuon dimuon/main.cpp)
lay_add_kernels(dimuon dimuon/dimuon.lay)
target_link_libraries(dimuon PRIVATE Lay::formats OpenMP::OpenMP_CXX)

add_executable(b2hhh b2hhh/main.cpp)
lay_add_kernels(b2hhh b2hhh/b2hhh.lay)
target_link_libraries(b2hhh PRIVATE Lay::formats OpenMP::OpenMP_CXX)
