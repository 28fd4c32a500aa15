lay_component(lay_interp lay_ir lay_runtime)
