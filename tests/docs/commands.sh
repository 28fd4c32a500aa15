cp "$ROOT/examples/dimuon/dimuon.lay" .
layc run dimuon.lay generate n=100 --out events=zmumu.csv
@ layc run dimuon.lay
@ layc explain nbody.lay
