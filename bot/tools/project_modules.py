"""Imports the Python modules in a project folder, even those named like our own packages."""

import builtins
import hashlib
import importlib
import sys
from functools import cache
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

OUR_PACKAGES = ("bot", "adapters")


def import_from(folder: Path, module: str) -> ModuleType:
    """Imports a module as the project's own code would."""
    # Last on the path, so that a project's file can't shadow a library that we import later.
    if (root := str(folder.resolve())) not in sys.path:
        sys.path.append(root)
    importlib.invalidate_caches()
    clashing = _clashing(Path(root))
    package = _private_package(root) if clashing else ""
    is_clashing = module.partition(".")[0] in clashing
    return importlib.import_module(f"{package}.{module}" if is_clashing else module)


def _clashing(folder: Path) -> list[str]:
    if Path(__file__).resolve().parents[2] == folder:  # Greenroom's own folder
        return []
    return [n for n in OUR_PACKAGES if any([*folder.glob(f"{n}.py"), *folder.glob(f"{n}/**/*.py")])]


@cache
def _private_package(root: str) -> str:
    """Gives the folder a second name, and has `import bot` in its modules use that."""
    package = f"_project_{hashlib.sha256(root.encode()).hexdigest()[:8]}"
    sys.modules[package] = module_from_spec(ModuleSpec(package, None, is_package=True))
    sys.modules[package].__path__ = [root]

    def redirected(
        name: str, own: Any = None, local: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        if level or (top := name.partition(".")[0]) not in _clashing(Path(root)):
            return __import__(name, own, local, names, level)
        module = __import__(f"{package}.{name}", own, local, names)
        return module if names else sys.modules[f"{package}.{top}"]

    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": redirected}
            super().exec_module(module)

    def finder(path: str) -> FileFinder:
        if not Path(path).is_relative_to(root) or "site-packages" in Path(path).parts:
            raise ImportError(path)
        return FileFinder(path, (Loader, [".py"]))

    sys.path_hooks.insert(0, finder)
    sys.path_importer_cache.pop(root, None)
    return package
