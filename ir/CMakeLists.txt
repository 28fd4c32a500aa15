lay_component(lay_ir lay_support)
