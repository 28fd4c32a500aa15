cat >parts.lay <<'END'
record Vec3 { x: f32, y: f32, z: f32 }
record Body { vel: Vec3, mass: f32 }
record Hit { channel: u16, plane: u8, side: u8 }
record Track { pt: f64, eta: f64, phi: f64, cov: f64[3] }
array Bodies: Body[];
array Hits: Hit[];
array Tracks: Track[];
array Matrix: f64[,];
@ fn kick
@ layout Tracks
@ fn snake
kernel loops(a: mut f64[], m: mut Matrix, n: i64, k: i64, rows: i64, cols: i64, colour: i64) {
    @ a[2 * i]
}
END
layc check parts.lay
