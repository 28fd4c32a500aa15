# What host programs link for lay::read and lay::write.
lay_component(lay_host_formats lay_runtime)
target_link_libraries(lay_host_formats PRIVATE lay_formats)
