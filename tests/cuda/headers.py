"""What the tests of the CUDA back end share."""

from pathlib import Path

from workshop import LAYC, ROOT, Workshop

HERE = Path(__file__).resolve().parent
PACKED_LAMPS = "--host-layout=Lamps = aos packed { on: as u1; level: as f16; }"
PLAIN_WALL = "--host-layout=Wall = aos row_major"
WHOLE_ROADS = "--host-layout=Roads = aos { exits: inline(0); stops: inline(all); }"
EVERYTHING = ROOT / "tests/language/placement/everything.lay"


def write_for_host_api(workshop: Workshop) -> None:
    workshop.execute(LAYC, HERE / "cells.lay", "--target=cuda", "-o", "cells.cuh")
    workshop.execute(LAYC, HERE / "cells.lay", "-o", "cells.hpp")
    workshop.execute(LAYC, HERE / "lamps.lay", "--target=cuda", PACKED_LAMPS, PLAIN_WALL, "-o", "lamps.cuh")
    workshop.execute(LAYC, HERE / "roads.lay", "--target=cuda", WHOLE_ROADS, "-o", "roads.cuh")
