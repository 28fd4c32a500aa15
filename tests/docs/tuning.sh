# The last of an option counts, so these keep the data small and the search short.
layc() {
    case $* in
        *generate*) command layc "$@" n=2000 ;;
        tune*) command layc "$@" --budget 0 ;;
        *) command layc "$@" ;;
    esac
}
cp -r "$ROOT/examples" .
(
    @ --adapt
)
cd examples/b2hhh
# The block above has run its one line.
# Elsewhere: layc run b2hhh.lay generate
@ -o events.profile
cp events.profile b2hhh.profile
@ --instrument
@ -o best.lay
@ --precision
@ --svg
