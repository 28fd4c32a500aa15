lay_component(lay_reports lay_ir)
