"""Keeping apart the modules of agents' folders, so that v2/bot.py never gets v1's policy.py."""

import copy
import functools
import importlib.util
import pickle
import pkgutil
import site
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

import cloudpickle

from sevens_env.bots.agent import agent_name

_ONE_AT_A_TIME = threading.RLock()


class OwnModules:
    """The modules that a folder offers, but that a plain ``import`` would miss or take elsewhere.

    Inside ``with``, their names mean them. Outside, they mean what they did. A library keeps its
    name, so that a file such as random.py in the folder hides nothing.
    """

    def __init__(self, folder: Path | None) -> None:
        self.folders: list[str] = []
        self.names: set[str] = set()
        self._imported: dict[str, Any] = {}
        self._hidden: list[dict[str, Any]] = []
        if folder is not None:
            self._add(folder.resolve())

    def _add(self, folder: Path) -> None:
        self.folders.append(str(folder))
        modules = {module.name for module in pkgutil.iter_modules([str(folder)])}
        bare_folders = {path.name for path in folder.glob("*/")} - modules
        for name in modules | bare_folders:
            if name.isidentifier() and not name.startswith("__") and not _is_ours_or_python(name):
                homes, is_bare = _homes(name)
                # As in Python, a folder without __init__.py gives way to any real module.
                gives_way = name in bare_folders and not is_bare
                if not homes or not (homes[0] == folder or gives_way or _is_installed(homes[0])):
                    self.names.add(name)

    @contextmanager
    def loading(self) -> Iterator[None]:
        """``with self``, taking over what the code adds to `sys.path` in or above its folder."""
        before = list(sys.path)
        with self:
            try:
                yield
            finally:
                self._take_over(before)

    def _take_over(self, before: list[str]) -> None:
        added = list(Counter(sys.path) - Counter(before))
        if near := [entry for entry in added if self._is_near(Path(entry).resolve())]:
            sys.path[:] = before + [entry for entry in added if entry not in near]
        known = {Path(entry).resolve() for entry in before}
        for folder in (Path(entry).resolve() for entry in near):
            if folder not in known:
                modules = sys.modules.copy().items()
                self.names |= {name for name, it in modules if folder_of(name, it) == folder}
                self._imported |= self._present()
                self._add(folder)

    def _is_near(self, folder: Path) -> bool:
        return not _is_installed(folder) and any(
            folder.is_relative_to(own) or Path(own).is_relative_to(folder) for own in self.folders
        )

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: Any = None
    ) -> ModuleSpec | None:
        """Python asks this first about each new import."""
        if name.partition(".")[0] not in self.names:
            return None
        spec = PathFinder.find_spec(name, path or self.folders)
        if spec and spec.submodule_search_locations:
            # A bare folder's would be worked out anew from sys.path.
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        self._imported[name] = None
        return spec

    def _present(self) -> dict[str, Any]:
        """What `sys.modules` has under these names."""
        present = {name: sys.modules[name] for name in self.names if name in sys.modules}
        inside = tuple(
            f"{name}." for name, module in present.items() if hasattr(module, "__path__")
        )
        if inside:
            present |= {
                n: module for n, module in sys.modules.copy().items() if n.startswith(inside)
            }
        return present

    def __enter__(self) -> None:
        _ONE_AT_A_TIME.acquire()
        self._hidden.append({name: sys.modules.pop(name) for name in self._present()})
        sys.modules.update(self._imported)
        sys.meta_path.insert(0, self)

    def __exit__(self, *_: Any) -> None:
        sys.meta_path.remove(self)
        self._imported = {n: sys.modules.pop(n) for n in self._imported if n in sys.modules}
        sys.modules.update(self._hidden.pop())
        _ONE_AT_A_TIME.release()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_imported": {}, "_hidden": []}


class AgentWithModules:
    """An agent whose methods run among its `OwnModules`, since they may import them late."""

    def __init__(self, agent: Any, modules: OwnModules) -> None:
        vars(self).update(_agent=agent, _modules=modules)

    @property
    def name(self) -> str:
        """What the agent is called."""
        return agent_name(self._agent)

    def act(self, *arguments: Any, **named: Any) -> Any:
        """The agent's `act`."""
        with self._modules:
            return self._agent.act(*arguments, **named)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(self._agent, name)
        is_method = name in ("initial_state", "probabilities") and value is not None
        return functools.partial(self._call, name) if is_method else value

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._agent, name, value)

    def _call(self, method: str, *arguments: Any, **named: Any) -> Any:
        with self._modules:
            return getattr(self._agent, method)(*arguments, **named)

    def __reduce__(self) -> tuple[Any, ...]:
        # cloudpickle writes a module out whole only if sys.modules has none of its name.
        nothing_imported = copy.deepcopy(self._modules)
        with nothing_imported:
            return _unpickled, (cloudpickle.dumps(self._agent), nothing_imported)

    def __repr__(self) -> str:
        return repr(self._agent)


def _unpickled(agent: bytes, modules: OwnModules) -> AgentWithModules:
    with modules:
        return AgentWithModules(pickle.loads(agent), modules)


def _is_ours_or_python(name: str) -> bool:
    return name in sys.stdlib_module_names or name == "sevens_env"


def _is_installed(folder: Path) -> bool:
    libraries = (*site.getsitepackages(), site.getusersitepackages())
    return any(folder.is_relative_to(Path(library).resolve()) for library in libraries)


def _homes(name: str) -> tuple[list[Path], bool]:
    """The folders from which ``import name`` would take it, and whether it is a bare folder."""
    try:
        spec = importlib.util.find_spec(name)
    except ValueError:  # imported by hand, with no spec
        spec = None
    if spec is None:
        return [], True
    places = spec.submodule_search_locations or [spec.origin or ""]
    return [Path(place).parent.resolve() for place in places], spec.origin is None


def is_importable(name: str) -> bool:
    """Whether ``import name`` finds a module, or a package with its __init__.py."""
    return not _homes(name)[1]


def folder_of(name: str, module: object) -> Path | None:
    """The folder from which a top-level module or package was imported under this name."""
    attributes = getattr(module, "__dict__", {})
    if "." in name or attributes.get("__name__") != name:
        return None
    home = next(iter(attributes.get("__path__", ())), attributes.get("__file__"))
    return Path(home).resolve().parent if home else None
