if(NOT BUILD_TESTING)
    return()
endif()

find_package(doctest REQUIRED)
add_library(lay_test_main STATIC main.cpp)
target_link_libraries(lay_test_main PUBLIC doctest::doctest)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
