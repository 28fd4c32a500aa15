"$CXX" -std=c++20 -fsyntax-only -I "$ROOT" -x c++ - <<'END'
@ shift_doublings
END

# The files that it sends people to exist.
grep -oE '`[a-z_]+/[a-z_/.]*`' "$ROOT/docs/contributing.md" | tr -d '`' | (cd "$ROOT" && xargs ls -d)
