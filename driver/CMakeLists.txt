add_subdirectory(library)
add_subdirectory(commands)
add_subdirectory(host)
add_subdirectory(embedding)
