{"format": "lay profile", "version": 1, "kernels": [
  {"name": "main", "fingerprint": "0", "sums": [1,900,0,12,0,0,40000,3,7,0,1], "peaks": [1000,30,0,18446744073709551615,5]}
]}
