# What the script of every page can use. ROOT is the checkout, and BUILD the folder that it was built in.
PATH=$BUILD:$PATH
cp "$ROOT/examples/nbody/nbody.lay" .

# Usage: build_project [CMAKE OPTION...] <<< LINES
# Builds main.cpp as my_app against an installation, with these lines in its CMakeLists.txt.
build_project() {
    {
        printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' 'project(User CXX)' 'add_executable(my_app main.cpp)'
        cat
    } >CMakeLists.txt
    build_here "$@"
}

build_here() {
    "$CMAKE" --install "$BUILD" --prefix prefix >/dev/null
    "$CMAKE" -G Ninja -S . -B built -DCMAKE_PREFIX_PATH="$PWD/prefix" "$@"
    "$CMAKE" --build built
}

# A table of two rows with these columns.
table() {
    local IFS=,
    printf '%s\n' "$*" "${*/*/1}" "${*/*/-1}"
}
