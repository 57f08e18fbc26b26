"""Type aliases that the package shares."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
Integers: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.uintp]
Labels: TypeAlias = NDArray[Any]
Masked: TypeAlias = "np.ma.MaskedArray[Any, np.dtype[Any]]"
Row: TypeAlias = Sequence[Any] | Mapping[Any, Any] | NDArray[Any]
Auto: TypeAlias = float | Literal["auto"]
Bounds: TypeAlias = tuple[ArrayLike, ArrayLike] | Literal["auto", "minmax"]
FeatureWeights: TypeAlias = ArrayLike | Mapping[str, float] | Literal["auto", "learned", "equal"]
Categorical: TypeAlias = Sequence[str | int] | Literal["auto"]
ClassWeight: TypeAlias = Mapping[Any, float] | Literal["balanced"] | None
Seed: TypeAlias = int | np.random.RandomState | None


class Progress(Protocol):
    """A progress bar, such as tqdm's."""

    def update(self, n: int, /) -> object: ...


#: A batch's classes and each row's place among them, or else a regressor's outputs; and any
#: weights of the rows.
CoreTargets: TypeAlias = tuple[list[Any], Codes | None, Floats | None, Floats | None]
