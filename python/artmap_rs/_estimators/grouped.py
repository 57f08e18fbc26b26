"""The published clusterers in which several boxes share a cluster."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .._clusterer import Clusterer
from .._types import Auto, Integers
from .definition import estimator
from .mixins import HasBoxes, HasLinks, Resonance


@estimator
class DualVigilanceART(Clusterer, HasBoxes, Resonance):
    """Dual vigilance ART: a box that is founded near another joins its cluster.

    Parameters
    ----------
    lower_vigilance : float from 0 to `vigilance`, or "auto", default="auto"
        The least match at which a row belongs to a box's cluster. Lower gives fewer clusters.
        "auto" is 1 − 1.5 (1 − `vigilance`).
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
        Their `labels` are their clusters.

    References
    ----------
    Brito da Silva, Elnabarawy and Wunsch, Neural Networks 109, 2019.

    Examples
    --------
    >>> from artmap_rs import DualVigilanceART
    >>> model = DualVigilanceART(shuffle=False).fit([[0], [12], [24], [100]])
    >>> model.boxes_.labels.tolist()
    [0, 0, 0, 1]
    """

    lower_vigilance: Auto = "auto"
    max_iter: int = 1


@estimator
class TopoART(Clusterer, HasBoxes, HasLinks):
    """TopoART: clusters are the connected parts of a graph of boxes. Boxes of few rows are noise.

    Parameters
    ----------
    second_learning_rate : float from 0 to 1, default=0.3
        The paper's β_sbm: how far the second best box grows towards a row.
    min_support : int, default=4
        The paper's φ: the rows that make a box permanent. Only permanent boxes label rows.
    pruning_interval : int, default=200
        The paper's τ: the rows after which a layer drops its other boxes.
    n_layers : int from 1 to 100, default=2
        A layer learns the rows that fall in permanent boxes of the one before, at a vigilance
        halfway from that one's to 1. The last layer that has had a row answers.
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
        Those of the layer that answers. Their `labels` are their clusters.
    links_ : ndarray of shape (n, 2)
        The pairs of permanent boxes that have shared a row.

    References
    ----------
    Tscherepanow, Proc. Int. Conf. Artificial Neural Networks, 2010.

    Examples
    --------
    >>> from artmap_rs import TopoART
    >>> model = TopoART(shuffle=False).fit([[0], [100]] * 8 + [[50]])
    >>> model.predict([[10], [60], [90]]).tolist()
    [0, 1, 1]
    """

    vigilance: float = 0.8
    alpha: float = 1e-3
    second_learning_rate: float = 0.3
    min_support: int = 4
    pruning_interval: int = 200
    n_layers: int = 2


@estimator
class SMART(Clusterer, HasBoxes):
    """SMART: layers of rising vigilance, whose clusters nest. `predict` gives the coarsest.

    Parameters
    ----------
    vigilances : rising floats from 0 to 1, default=(0.7, 0.8, 0.9)
        The vigilance of each layer, of which there are at most 100.
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
        Those of the finest layer. Their `labels` are their clusters in the coarsest.

    References
    ----------
    Bartfai, Proc. IEEE Int. Conf. Neural Networks, 1994.

    Examples
    --------
    >>> from artmap_rs import SMART
    >>> X = [[0], [25], [100]]
    >>> SMART(vigilances=(0.7, 0.9), shuffle=False).fit(X).predict_layers(X).tolist()
    [[0, 0], [0, 1], [1, 2]]
    """

    vigilances: Sequence[float] = (0.7, 0.8, 0.9)
    alpha: float = 1e-3
    learning_rate: float = 1.0

    def predict_layers(self, X: ArrayLike) -> Integers:
        """Each row's cluster in every layer, from that of `predict` to that of `apply`."""
        fitted, table = self._read_rows(X)
        fitted = fitted.frozen()
        shapes = fitted.shapes()
        labels = shapes["boxes.labels"]
        finest_first = shapes["nesting.lineages"].reshape(len(labels), -1)
        layers: Integers = np.c_[labels, finest_first[:, -2::-1]]
        return layers[fitted.core.apply(table, self._threads())]
