if(NOT TARGET layc-migrate)
    return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite ${suites})
    cmake_path(GET suite STEM name)
    add_test(NAME migrate/${name} COMMAND Python3::Interpreter -B -m unittest ${name}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(migrate/${name} PROPERTIES ENVIRONMENT "LAYC=$<TARGET_FILE:layc>")
endforeach()
