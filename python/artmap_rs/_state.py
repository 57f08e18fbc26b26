"""An estimator's fitted state, kept in step with its parameters and safe among threads."""

import json
from contextlib import AbstractContextManager
from threading import RLock
from typing import Any, ClassVar

from sklearn.exceptions import NotFittedError
from typing_extensions import Self

from . import _params
from ._core import Model
from ._declared import Declared
from ._fitted import Fitted


class Stateful(Declared):
    """Holds a `Fitted` once it has learned, and exchanges parameters with the core as JSON."""

    _param_names: ClassVar[tuple[str, ...]]

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in self.__dict__

    def __setattr__(self, name: str, value: Any) -> None:
        """Setting a parameter of a fitted model starts a new version, for `_current` to check."""
        super().__setattr__(name, value)
        if "_fitted" in self.__dict__ and name in self._param_names:
            self.__dict__["_version"] = object()

    def __getstate__(self) -> dict[str, Any]:
        state = self.__dict__.copy()
        state.pop("_lock", None)
        state.pop("_version", None)
        if "_fitted" in state:
            state["_fitted"] = state["_fitted"].core.to_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "_fitted" not in state:
            return
        self._fitted = Fitted(Model.from_bytes(state["_fitted"]))
        if not state.keys() >= set(self._param_names):
            # The core has migrated the parameters of an older format.
            migrated = self._from_params(self._fitted.params)
            self.__dict__.update({name: getattr(migrated, name) for name in self._lasting_names()})

    @classmethod
    def _from_state(cls, fitted: Fitted) -> Self:
        estimator = cls._from_params(fitted.params)
        estimator._fitted = fitted
        return estimator

    @classmethod
    def _from_params(cls, encoded: dict[str, Any]) -> Self:
        names = [name for name in encoded if name in cls._param_names]
        return cls(**{name: cls._decode(name, encoded[name]) for name in names})

    @classmethod
    def _decode(cls, name: str, value: Any) -> Any:
        return _params.decode(name, value)

    def _encoded(self, name: str) -> Any:
        return _params.encode_named(name, getattr(self, name))

    def _params_json(self) -> str:
        return json.dumps({name: self._encoded(name) for name in self._param_names})

    def _lasting_names(self) -> list[str]:
        """The parameters that are part of what was learned."""
        return [name for name in self._param_names if name not in _params.RUN_TIME]

    def _write_lock(self) -> AbstractContextManager[Any]:
        """`__init__` may only store parameters, so the lock is made here."""
        lock: RLock = self.__dict__.get("_lock") or self.__dict__.setdefault("_lock", RLock())
        return lock

    def _state(self) -> Fitted:
        fitted: Fitted | None = self.__dict__.get("_fitted")
        if fitted is None:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
        return fitted

    def _current(self) -> Fitted:
        """The fitted state, once any change of parameters has taken effect or been refused."""
        fitted: Fitted = self.__dict__.get("_fitted") or self._state()
        version = self.__dict__.get("_version")
        has_changed_in_place = fitted.mutable and self._differs(fitted, fitted.mutable)
        if fitted.checked_version is version and not has_changed_in_place:
            return fitted
        params = self._params_json()
        if name := fitted.core.fixed_change(params):
            raise ValueError(
                f"{name} cannot change once the model has learned; set it back to "
                f"{self._decode(name, fitted.params[name])!r}, or call fit to start afresh"
            )
        names = self._lasting_names()
        if self._differs(fitted, names):
            with self._write_lock():
                latest = self._state()
                fitted = Fitted(latest.core.with_params(params), latest.classes)
                self._fitted = fitted
        fitted.mutable = [name for name in names if not _params.is_immutable(getattr(self, name))]
        fitted.checked_version = version
        return fitted

    def _differs(self, fitted: Fitted, names: list[str]) -> bool:
        return any(self._encoded(name) != fitted.params[name] for name in names)

    def _frozen(self) -> Self:
        """A copy that stays as this one is now, for long work while other threads may learn."""
        frozen = type(self).__new__(type(self))
        fitted = self._current().frozen()
        frozen.__dict__.update(self.__dict__, _fitted=fitted, _lock=RLock())
        return frozen
