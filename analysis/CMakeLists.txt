lay_component(lay_analysis lay_ir)
