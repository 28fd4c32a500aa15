add_library(lay_runtime INTERFACE)
target_include_directories(lay_runtime INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(lay_runtime INTERFACE cxx_std_20)
