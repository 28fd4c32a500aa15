lay_component(lay_passes lay_analysis lay_ir)
