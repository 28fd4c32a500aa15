# tests/cli/test_repl.py types these, and compares what is printed.
# Elsewhere: lay>

cat >heat.lay <<'END'
@ kernel diffuse
END
printf '%s\n' 'var plate = Plate(4, 4)' ':write plate start.npy' >session.txt
@ < session.txt

# tests/cli/test_terminal.py covers --watch, which never ends.
layc() { [[ ${*: -1} == --watch ]] && command layc "${@:1:$#-1}"; }
@ --watch
test -s end.npy
