# It builds the project, and then measures.
# Elsewhere: benchmarks/run
"$ROOT/benchmarks/run" --help | grep -e --quick
