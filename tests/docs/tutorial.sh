# tests/cli/test_tutorial.py runs these, and compares what is printed.
# Elsewhere: $ layc
# Elsewhere: kernel smooth
# Elsewhere: kernel shells

cat >stars.lay <<'END'
@ record Star
END
layc stars.lay --target scalar -o stars.hpp
cat >main.cpp <<'END'
@ #include "stars.hpp"
END
ln -s "$ROOT" LAY
@ g++
test "$(./a.out)" = 3.5
