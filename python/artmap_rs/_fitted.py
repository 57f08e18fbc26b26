"""All that an estimator has learned, in one object that can be swapped in at once."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ._core import Model
from ._labels import Classes
from ._shapes import Record

R = TypeVar("R", bound=Record)


@dataclass(eq=False)
class Fitted:
    core: Model
    #: The estimator's parameters when the core was built, as JSON.
    params: dict[str, Any]
    classes: Classes | None = None
    #: Whether a regressor's targets were 1-D.
    is_flat: bool = True
    #: The names of a regressor's outputs.
    output_names: list[str] | None = None
    #: A clusterer's `labels_`.
    labels: NDArray[np.intp] | None = None
    #: The cluster numbers of its first categories, where they are not their indices.
    clusters: NDArray[np.intp] | None = None
    #: The parameter objects last seen to agree with `params`, for a quick test by identity.
    checked: tuple[Any, ...] | None = field(default=None, init=False)
    _shapes: tuple[int, dict[str, NDArray[Any]]] = field(default=(-1, {}), init=False)

    def __post_init__(self) -> None:
        self.n_features = self.core.n_features
        self.feature_names = self.core.feature_names

    @property
    def known_classes(self) -> Classes:
        if self.classes is None:
            raise AttributeError(f"{self.core.kind} has no classes")
        return self.classes

    def shapes(self) -> dict[str, NDArray[Any]]:
        """The core's export, kept until it learns again."""
        core = self.core.frozen()
        rows_seen, arrays = self._shapes
        if rows_seen != core.rows_seen:
            arrays = self._completed(core.shapes())
            self._shapes = (core.rows_seen, arrays)
        return arrays

    def _completed(self, arrays: dict[str, Any]) -> dict[str, Any]:
        """The export, with class counts as sparse tables and a clusterer's boxes numbered."""
        width = len(arrays.get("target_boxes.lower", range(self.core.n_targets)))
        for name in [name for name in arrays if name.endswith(".class_entries")]:
            section, starts = name.split(".")[0], np.r_[0, np.cumsum(arrays[name])]
            entries = arrays[f"{section}.entry_counts"], arrays[f"{section}.entry_classes"], starts
            arrays[f"{section}.counts"] = csr_array(entries, (len(starts) - 1, width))
        if self.labels is not None:
            arrays["boxes.labels"] = self.clusters_of(np.arange(len(arrays["boxes.labels"])))
        return arrays

    def clusters_of(self, categories: NDArray[np.intp]) -> NDArray[np.intp]:
        """A clusterer's number for each category."""
        if self.clusters is None:
            return categories
        listed = self.clusters.take(categories, mode="clip")
        return np.where(categories < len(self.clusters), listed, categories)

    def record(self, kind: type[R]) -> R:
        return kind.from_export(self.shapes(), self.classes)

    def to_bytes(self, params: dict[str, Any]) -> bytes:
        notes: dict[str, Any] = {"params": params, "classes": None}
        notes.update(is_flat=self.is_flat, output_names=self.output_names)
        if self.classes is not None:
            dtype = self.classes.labels.dtype
            # A string type's width follows from the labels.
            name = "str" if dtype.kind == "U" else dtype.name
            notes["classes"] = {"dtype": name, "values": self.classes.values}
        if self.clusters is not None:
            notes["clusters"] = self.clusters.tolist()
        labels = None if self.labels is None else self.labels.view(np.uintp)
        return self.core.to_bytes(json.dumps(notes), labels)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Fitted":
        core, text, attachments = Model.from_bytes(data)
        try:
            notes = json.loads(text)
            classes = _classes(notes["classes"], core.n_targets)
            outputs = notes["is_flat"], notes["output_names"] and list(notes["output_names"])
            clusters = np.array(notes["clusters"], np.intp) if "clusters" in notes else None
            labels = attachments.get("labels")
            return cls(core, dict(notes["params"]), classes, *outputs, labels, clusters)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise ValueError(
                f"not a usable artmap_rs model file: it lacks an estimator's notes ({error!r})"
            ) from error


def _classes(note: dict[str, Any] | None, n_classes: int) -> Classes | None:
    if note is None:
        return None
    if not re.fullmatch(r"bool|object|str|(float|u?int)\d+", note["dtype"]):
        raise ValueError(f"labels of type {note['dtype']}")
    labels = np.array(note["values"], dtype=note["dtype"])
    if labels.shape != (n_classes,):
        raise ValueError(f"{labels.size} labels for {n_classes} classes")
    return Classes(labels)
