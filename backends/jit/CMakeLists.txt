find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)

lay_component(lay_jit lay_ir lay_runtime)
target_include_directories(lay_jit SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(lay_jit PRIVATE LLVM)
