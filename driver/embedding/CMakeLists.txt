# Lay::jit. It is linked from the same objects as layc, and shared so that its users need none of their dependencies.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lay_embedding SHARED)
lay_sources(lay_embedding ${sources})
target_link_libraries(lay_embedding PUBLIC lay_runtime PRIVATE lay_driver)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(lay_embedding PRIVATE "LINKER:--version-script=${exports}")
set_target_properties(lay_embedding PROPERTIES
    OUTPUT_NAME lay-jit
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINK_DEPENDS ${exports})
