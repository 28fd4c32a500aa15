echo 'record Body { x: f32 } kernel step(bodies: mut Body[]) { for b in bodies { b.x += 1; } }' >stars.lay
table x >stars.csv
@ layc run stars.lay

ln -s "$ROOT/examples" examples
cp "$ROOT/docs/pictures/heat.png" photo.png
@ sobel.lay
test -s after.npy -a -s edges.png
