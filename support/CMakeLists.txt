lay_component(lay_support fmt::fmt)
