import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]

TEXTURE_SIDE: int

def draw(
    solids: _Floats, camera: _Floats, lamp: _Floats, textures: _Floats, levels: _Floats, depth: _Floats
) -> NDArray[np.int32]: ...
def shade(solids: _Floats, lamp: _Floats, points: _Floats) -> _Floats: ...
