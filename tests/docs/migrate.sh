if [[ ! -x $BUILD/layc-migrate ]]; then exit 0; fi
cp -r "$ROOT/examples" .
@ --report
@ --emit-lay
