add_subdirectory(library)
add_subdirectory(commands)
add_subdirectory(host)
