# Gives Lay::layc, Lay::runtime, Lay::formats, Lay::jit and lay_add_kernels.
if(CMAKE_VERSION VERSION_LESS 3.20)
    set(Lay_NOT_FOUND_MESSAGE "Lay needs CMake 3.20 or later")
    set(Lay_FOUND FALSE)
    return()
endif()

# A function keeps the policies under which it was defined, whatever version its caller asks for.
cmake_policy(VERSION 3.20...3.25)
# Only a program that links Lay::formats needs it.
find_package(PNG QUIET)
include("${CMAKE_CURRENT_LIST_DIR}/LayTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/LayAddKernels.cmake")
