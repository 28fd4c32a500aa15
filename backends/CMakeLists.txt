add_subdirectory(cpp)
add_subdirectory(cuda)
add_subdirectory(interp)
add_subdirectory(jit)
