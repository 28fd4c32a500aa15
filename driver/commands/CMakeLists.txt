find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_path(EDIT_INCLUDE_DIR histedit.h REQUIRED)
find_library(EDIT_LIBRARY edit REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp ${PROJECT_SOURCE_DIR}/driver/repl/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main[.]cpp$")
add_library(lay_commands STATIC)
lay_sources(lay_commands ${sources})
target_link_libraries(lay_commands
    PUBLIC lay_driver lay_reports PRIVATE CLI11::CLI11 spdlog::spdlog Threads::Threads ${EDIT_LIBRARY})
target_include_directories(lay_commands SYSTEM PRIVATE ${EDIT_INCLUDE_DIR})

add_executable(layc)
lay_sources(layc main.cpp)
target_link_libraries(layc PRIVATE lay_commands)
set_target_properties(layc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS LAY_VERSION="${PROJECT_VERSION}")

add_custom_command(TARGET layc POST_BUILD
    COMMAND layc --manual > layc.1
    COMMAND layc --completion > layc.bash
    BYPRODUCTS layc.1 layc.bash)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/layc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/layc.bash
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME layc)
