# lay_add_kernels(TARGET file.lay... [OPTIONS layc-option...])
#
# Lets the target include `file.hpp`, which is made again when the source, one of its imports or layc changes.
function(lay_add_kernels target)
    cmake_parse_arguments(PARSE_ARGV 1 lay "" "" OPTIONS)
    if(NOT lay_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "lay_add_kernels(${target}) needs at least one .lay file")
    endif()

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.lay")
    file(MAKE_DIRECTORY "${folder}")
    foreach(source IN LISTS lay_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        cmake_path(GET source STEM LAST_ONLY stem)
        string(MAKE_C_IDENTIFIER "${target}_${stem}_header" step)
        if(TARGET ${step})
            message(FATAL_ERROR "lay_add_kernels(${target}): ${source} would make a second ${stem}.hpp")
        endif()
        set(header "${folder}/${stem}.hpp")
        add_custom_command(
            OUTPUT "${header}"
            COMMAND Lay::layc build "${source}" -o "${header}" --depfile "${header}.d" ${lay_OPTIONS}
            DEPENDS "${source}" Lay::layc
            DEPFILE "${header}.d"
            COMMENT "Compiling ${stem}.lay"
            VERBATIM)
        # A step of its own works wherever the target was declared.
        add_custom_target(${step} DEPENDS "${header}")
        add_dependencies(${target} ${step})
        # The header of an extern type may lie beside the source.
        cmake_path(GET source PARENT_PATH beside)
        target_compile_options(${target} PUBLIC "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:-iquote${beside}>>")
    endforeach()

    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
    # target_link_libraries would bind the project to one of its two signatures.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Lay::runtime)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Lay::runtime)
endfunction()
