lay_component(lay_cuda lay_cpp lay_ir lay_runtime)
