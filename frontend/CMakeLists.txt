find_package(Threads REQUIRED)

lay_component(lay_frontend lay_ir lay_support)
target_link_libraries(lay_frontend PRIVATE lay_grammar Threads::Threads)

# The prelude is part of the compiler, so that layc needs no file beside it.
file(GLOB prelude CONFIGURE_DEPENDS prelude.lay)
if(prelude)
    file(READ prelude.lay LAY_PRELUDE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prelude.lay)
endif()
configure_file(prelude.cpp.in prelude.cpp @ONLY)
target_sources(lay_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/prelude.cpp)
