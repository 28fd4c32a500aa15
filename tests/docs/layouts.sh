# tests/cli/test_explain.py compares these with what is printed.
# Elsewhere: $ layc explain

cat >parts.lay <<'END'
record Hadron { is_muon: bool, prob_k: f64, px: f64 }
record Event { h1: Hadron, h2: Hadron, h3: Hadron }
record Vertex { neighbors: list<i32> }
record Car { path: list<i32, 12> }
record Trace { samples: f32[8] }
array Events: Event[];
array Graph: Vertex[];
array Cars: Car[];
array Traces: Trace[];
@ layout Events
@ layout Graph
END
layc check parts.lay

cat >hits.lay <<'END'
@ kernel deposit(
END
@ > layouts.lay
