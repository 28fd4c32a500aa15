lay_component(lay_cpp lay_ir lay_runtime)
