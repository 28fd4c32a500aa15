find_package(Threads REQUIRED)

lay_component(lay_frontend lay_ir lay_support)
target_link_libraries(lay_frontend PRIVATE lay_grammar Threads::Threads)

# The prelude is part of the compiler, so that layc needs no file beside it.
file(READ prelude.lay LAY_PRELUDE)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prelude.lay)
configure_file(prelude_text.cpp.in prelude_text.cpp @ONLY)
target_sources(lay_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/prelude_text.cpp)
