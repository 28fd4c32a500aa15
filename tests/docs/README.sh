# These build the project and run this very test.
# Elsewhere: scripts/demo
test -x "$ROOT/scripts/demo" -a -x "$ROOT/scripts/test"

ln -s "$BUILD" build
ln -s "$ROOT/examples" examples
layc run examples/dimuon/dimuon.lay generate n=100 --out events=Zmumu.csv
@ events=Zmumu.csv
