# Host programs link this library too, so it needs nothing but the standard library.
lay_component(lay_formats)
target_compile_features(lay_formats PUBLIC cxx_std_20)
