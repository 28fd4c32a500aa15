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

add_executable(readout readout/main.cpp)
lay_add_kernels(readout readout/readout.lay)

add_executable(sobel sobel/main.cpp)
lay_add_kernels(sobel sobel/sobel.lay)
target_link_libraries(sobel PRIVATE Lay::formats)

add_executable(transport transport/main.cpp)
lay_add_kernels(transport transport/transport.lay)
target_link_libraries(transport PRIVATE OpenMP::OpenMP_CXX)

add_executable(embedded embedded/main.cpp)
target_link_libraries(embedded PRIVATE Lay::jit)

function(add_b2hhh name)
    add_executable(${name} b2hhh/main.cpp)
    lay_add_kernels(${name} b2hhh/b2hhh.lay ${ARGN})
    target_link_libraries(${name} PRIVATE Lay::formats OpenMP::OpenMP_CXX)
endfunction()

# One program, under the compiler's own layout and under four others.
add_b2hhh(b2hhh)
foreach(layout aos soa split reduced)
    add_b2hhh(b2hhh_${layout} OPTIONS --layouts ${CMAKE_CURRENT_SOURCE_DIR}/b2hhh/layouts/${layout}.lay)
endforeach()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_CXX_FOUND)
    foreach(name heat stars drift)
        add_executable(cluster_${name} cluster/${name}.cpp)
        target_link_libraries(cluster_${name} PRIVATE MPI::MPI_CXX OpenMP::OpenMP_CXX)
    endforeach()
    lay_add_kernels(cluster_heat stencils/heat.lay OPTIONS --mpi)
    lay_add_kernels(cluster_stars nbody/nbody.lay OPTIONS --mpi)
    lay_add_kernels(cluster_drift cluster/drift.lay)
endif()

option(LAY_EXAMPLES_CUDA "Also build the example for a GPU, with nvcc" OFF)
if(LAY_EXAMPLES_CUDA)
    set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "The GPUs to build for")
    enable_language(CUDA)
    add_executable(nbody_cuda nbody/main.cu)
    lay_add_kernels(nbody_cuda nbody/nbody.lay CUDA)
endif()
