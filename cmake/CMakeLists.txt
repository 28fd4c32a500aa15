# The package. A project that adds Lay as a subdirectory gets the same names as one that finds it.
include(CMakePackageConfigHelpers)
include(LayAddKernels.cmake)

add_executable(Lay::layc ALIAS layc)
add_library(Lay::runtime ALIAS lay_runtime)
add_library(Lay::formats ALIAS lay_host_formats)
add_library(Lay::jit ALIAS lay_embedding)
set_target_properties(lay_embedding PROPERTIES EXPORT_NAME jit)
set_target_properties(lay_runtime PROPERTIES EXPORT_NAME runtime)
set_target_properties(lay_host_formats PROPERTIES EXPORT_NAME formats)
set_target_properties(layc lay_embedding PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
# Building layc is then enough for an installation.
add_dependencies(layc lay_host_formats lay_embedding)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Lay)
write_basic_package_version_file(LayConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS layc lay_runtime lay_host_formats lay_formats lay_embedding EXPORT LayTargets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/runtime/include/lay TYPE INCLUDE)
install(EXPORT LayTargets NAMESPACE Lay:: DESTINATION ${package})
install(FILES LayConfig.cmake LayAddKernels.cmake ${CMAKE_CURRENT_BINARY_DIR}/LayConfigVersion.cmake
    DESTINATION ${package})
