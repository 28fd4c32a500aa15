find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(layc ${sources})
target_link_libraries(layc PRIVATE lay_options lay_driver lay_reports CLI11::CLI11 spdlog::spdlog Threads::Threads)
set_target_properties(layc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS LAY_VERSION="${PROJECT_VERSION}")
