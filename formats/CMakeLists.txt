# Host programs link this library too, so it needs nothing but the standard library and libpng.
lay_component(lay_formats)
target_link_libraries(lay_formats PRIVATE PNG::PNG)
target_compile_features(lay_formats PUBLIC cxx_std_20)
