"""A generator's code, found by following its imports without running them."""

import ast
import importlib
import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from typing import Any

import psutil

from counterplay.io.digests import short_digest
from counterplay.simulate.identity.files import files_under, is_there, texts_in
from counterplay.simulate.origins import Origin, origin_of

_OURS = __name__.partition(".")[0]
_INSTALLED = {"site-packages", "dist-packages"}
_CODE = (".py", ".so", ".pyd")
_BY_NAME = ("import_module", "__import__", "resolve_name")
_DOTTED = re.compile(r"[^\W\d][\w.]*(?=$|:)")

#: The plug-ins' packages that this process may have imported, with the digests of their files at the time.
_imported: dict[str, dict[Path, str]] = {}


@dataclass(frozen=True)
class Code:
    digest: str
    #: What lies beside a module and is named in it, such as weights or a configuration.
    data: dict[str, str]


def code_of(name: str, settings: Mapping[str, Any]) -> Code:
    """A plug-in's package counts whole, as does any that it imports and that no index published.

    A published library counts by its version, and of Counterplay only the modules that are imported count.
    """
    origin = origin_of(name)
    search = _walked(origin, settings)
    _remember(search.files)
    entry = f"{origin.module}:{origin.attribute}"
    return Code(short_digest([entry, json.dumps(search.digests, sort_keys=True)]), search.data)


def forget_changed_modules(origin: Origin, settings: Mapping[str, Any]) -> None:
    """If a plug-in was edited since this process imported it, have it imported again."""
    files = _walked(origin, settings).files if origin.distribution is None else {}
    changed = [path for known in _imported.values() for path in known if _digest(path) != known[path]]
    # The user may have imported their own files. Those saved since the process began may be newer than that.
    began = psutil.Process().create_time()
    for package in files.keys() & sys.modules.keys():
        unseen = files[package].keys() - _imported.get(package, {}).keys()
        changed += [path for path in unseen if path.stat().st_mtime > began]
    if changed:
        # Those that import a changed file go too. Installed libraries do not, and may not load twice.
        stale = {
            package
            for package, paths in (*_imported.items(), *files.items())
            if package == origin.module.partition(".")[0]
            or any(path in changed or not _INSTALLED & {*path.parts} for path in paths)
        }
        _forget(stale, changed)
    _remember(files)


def _forget(packages: set[str], changed: list[Path]) -> None:
    for module in [module for module in sys.modules if module.partition(".")[0] in packages]:
        del sys.modules[module]
    for package in packages:
        _imported.pop(package, None)
    for path in changed:
        with suppress(OSError):  # Python trusts its bytecode after an edit of equal length within a second
            Path(cache_from_source(str(path))).unlink()
    importlib.invalidate_caches()


def _remember(files: Mapping[str, dict[Path, str]]) -> None:
    for package, digests in files.items():
        _imported[package] = digests | _imported.get(package, {})


def _walked(origin: Origin, settings: Mapping[str, Any]) -> "_ImportWalk":
    origin.make_importable()
    search = _ImportWalk(origin.distribution or "", [text for _, text in texts_in(settings)])
    search.follow(origin.module)
    return search


class _ImportWalk:
    def __init__(self, distribution: str, settings: list[str]) -> None:
        self._distribution, self._settings = distribution, settings
        self._own: set[str] = set()
        self._seen: set[str] = set()
        self.digests: dict[str, str] = {}
        self.data: dict[str, str] = {}
        #: By package, the digests of the files that count by their content.
        self.files: dict[str, dict[Path, str]] = {}

    def follow(self, module: str) -> None:
        self._own.add(module.partition(".")[0])
        due = [(module, Path())]
        while due:
            module, beside = due.pop()
            is_ours = module.partition(".")[0] == _OURS
            name = module if is_ours else module.partition(".")[0]
            # `__init__` and `__main__` would be found elsewhere in a worker, whose import path differs.
            if name not in self._seen and name not in sys.stdlib_module_names and not name.startswith("__"):
                self._seen.add(name)
                due += self._our_module(name) if is_ours else self._package(name, beside)

    def _our_module(self, name: str) -> Iterator[tuple[str, Path]]:
        place = Path(__file__).parents[3].joinpath(*name.split("."))
        for file in filter(Path.is_file, (place / "__init__.py", place.with_suffix(".py"))):
            self.digests[name] = _digest(file)
            imports = _read(_content(file)).imports
            yield from ((module, file.parent) for module in imports if module.startswith(f"{_OURS}."))

    def _package(self, name: str, beside: Path) -> Iterator[tuple[str, Path]]:
        if (spec := _spec(name, beside)) is None:
            return
        homes = [Path(home) for home in spec.submodule_search_locations or filter(None, [spec.origin])]
        is_installed = all(_INSTALLED & {*home.parts} for home in homes)
        if name not in self._own and is_installed and (versions := self._published(name)):
            self.digests[name] = versions
            return
        for home in homes:
            for file in (file for file in files_under(home) if file == home or file.suffix in _CODE):
                label = file.relative_to(home.parent).as_posix()
                self.digests[label] = _digest(file)
                self.files.setdefault(name, {})[file] = self.digests[label]
                yield from self._uses(file, label, in_package=file != home)

    def _uses(self, file: Path, label: str, *, in_package: bool) -> Iterator[tuple[str, Path]]:
        source = _read(_content(file) if file.suffix == ".py" else b"")
        for text in source.texts:
            # Beside a lone module, a folder that a word happens to name is more likely the user's own.
            if is_there(path := file.parent / text, as_folder=in_package and text.isidentifier()):
                self.data[f"{label}: {Path(text).name}"] = str(path)
        names = [*source.imports]
        if source.imports_by_name:
            names += [found[0] for found in map(_DOTTED.match, (*source.texts, *self._settings)) if found]
        yield from ((name, file.parent) for name in names)

    def _published(self, package: str) -> str | None:
        """The versions of what installed it, unless that is the plug-in or did not come from an index."""
        # Most are named after their package, which spares reading the lists of all that is installed.
        homes = [home for home in map(Path, sys.path) if _INSTALLED & {*home.parts} and home.exists()]
        changed = tuple(home.stat().st_mtime for home in homes)
        installers = [*metadata.distributions(name=package)][:1] or [
            metadata.distribution(name) for name in sorted({*_installers(changed).get(package, ())})
        ]
        if any(one.name == self._distribution or one.read_text("direct_url.json") for one in installers):
            return None
        return " ".join(one.version for one in installers)


@lru_cache(1)
def _installers(_changed: tuple[float, ...]) -> Mapping[str, list[str]]:
    """It takes a second, so it is kept until something is installed or removed."""
    return metadata.packages_distributions()


@dataclass(frozen=True)
class _Source:
    imports: frozenset[str]
    #: Its strings that may name a file or a module.
    texts: frozenset[str]
    imports_by_name: bool


@lru_cache(8192)  # a walk reads its files in the same order, so a smaller cache would never be hit
def _read(content: bytes) -> _Source:
    imports, texts, by_name = set[str](), set[str](), False
    nodes: list[ast.AST] = []
    with suppress(SyntaxError, ValueError):  # then nothing imports it, and its digest is enough
        nodes.append(ast.parse(content))
    while nodes:
        match node := nodes.pop():
            case ast.If(test=ast.Name(id="TYPE_CHECKING")):
                nodes += node.orelse
                continue
            case ast.Import():
                imports.update(alias.name for alias in node.names)
            case ast.ImportFrom(module=str(module), level=0):
                imports.update([module, *(f"{module}.{alias.name}" for alias in node.names)])
            case ast.Constant(value=str(text)) if len(text) < 256:
                texts.add(text)
            case ast.Name(id=name) | ast.Attribute(attr=name):
                by_name |= name in _BY_NAME
        nodes += ast.iter_child_nodes(node)
    return _Source(frozenset(imports), frozenset(texts), by_name)


def _spec(name: str, beside: Path) -> ModuleSpec | None:
    """A script that adds its own folder to `sys.path` may not have done so yet."""
    with suppress(ImportError, ValueError):
        return find_spec(name) or PathFinder.find_spec(name, [str(beside)])
    return None


def _content(file: Path) -> bytes:
    with suppress(OSError):
        return file.read_bytes().replace(b"\r\n", b"\n")
    return b""


def _digest(file: Path) -> str:
    return sha256(_content(file)).hexdigest()
