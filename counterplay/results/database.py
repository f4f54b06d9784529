"""Finding, opening and upgrading the database behind a store."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from counterplay.core.errors import StoreError
from counterplay.core.installation import install_line
from counterplay.core.secret_patterns import looks_like_url
from counterplay.core.secrets import protect
from counterplay.io.user_folders import default_store
from counterplay.results.schema import REVISION, VERSION_TABLE

_SCRIPTS = "counterplay.results:migrations"
_SQLITE_PATIENCE_S, _SERVER_PATIENCE_S = 300, 10
_POSTGRES_LOCK = int.from_bytes(b"counterp")
_ALEMBIC_IS_NOT_THREAD_SAFE = threading.Lock()


class Database:
    def __init__(self, location: str | Path | None, *, create: bool) -> None:
        location = location or os.environ.get("COUNTERPLAY_STORE")
        if not location:
            location, create = default_store(), True  # a path nobody mistyped
        url = _parse(str(location))
        self._is_file = url.drivername == "sqlite"
        #: Fit to print: it holds no password.
        self.name = str(url.database) if self._is_file else url.set(query={}).render_as_string()
        self._engine = self._file_engine(url, create) if self._is_file else self._server_engine(url)
        with self.transaction() as connection:
            revision = self._revision(connection)
        if revision is None and not create:
            raise self._absent()
        if revision != REVISION:
            self._upgrade()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                self._begin(connection, write)
                yield connection
        except sa.exc.DBAPIError as error:
            if getattr(error.orig, "sqlite_errorname", None) == "SQLITE_NOTADB":
                raise self._foreign() from None
            reason = str(error.orig).strip().partition("\n")[0].rstrip(".")
            cure = "the file, its permissions and its disk" if self._is_file else "the URL and the server"
            raise StoreError(f"Cannot use the result store {self.name}: {reason}. Check {cure}.") from None

    def _begin(self, connection: sa.Connection, write: bool) -> None:
        """Writers take turns, and a reader sees none of their work half done."""
        if self._is_file:
            connection.exec_driver_sql("PRAGMA secure_delete = ON")  # what is masked later leaves no trace
            # SQLite waits for a busy file only if the write lock is the first that it asks for.
            connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
        elif write:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_POSTGRES_LOCK)))
        else:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")

    def _file_engine(self, url: sa.URL, create: bool) -> sa.Engine:
        path = Path(self.name)
        try:
            if path.is_dir():
                raise StoreError(f"{path} is a folder. Give a file, such as {path / 'results.db'}.")
            if not path.exists():
                if not create:
                    raise self._absent()
                path.parent.mkdir(parents=True, exist_ok=True)
            elif path.stat().st_size == 1:  # SQLite takes one byte for an empty database, and overwrites it
                raise self._foreign()
        except OSError as error:
            raise StoreError(f"Cannot use the result store {path}: {error.strerror}.") from error
        options = {"timeout": _SQLITE_PATIENCE_S, "isolation_level": None}
        return sa.create_engine(url, poolclass=sa.NullPool, connect_args=options)

    def _server_engine(self, url: sa.URL) -> sa.Engine:
        patience = url.query.get("connect_timeout", _SERVER_PATIENCE_S)
        options = {"client_encoding": "utf8", "connect_timeout": patience}
        try:
            return sa.create_engine(url, poolclass=sa.NullPool, connect_args=options)
        except ImportError:
            raise StoreError(
                f"{self.name} needs the PostgreSQL driver, psycopg[binary]. "
                f"Install it: `{install_line('postgres')}`."
            ) from None

    def _revision(self, connection: sa.Connection) -> str | None:
        tables = sa.inspect(connection).get_table_names()
        if VERSION_TABLE not in tables:
            if tables and self._is_file:
                raise self._foreign()
            return None
        revision = str(connection.scalar(sa.text(f"SELECT version_num FROM {VERSION_TABLE}")))
        if not revision.isdecimal() or int(revision) > int(REVISION):
            raise StoreError(
                f"{self.name} was written by a newer Counterplay (store version {revision}; this one reads "
                f"up to {REVISION}). Upgrade Counterplay to use it."
            )
        return revision

    def _upgrade(self) -> None:
        from alembic import command
        from alembic.config import Config

        with _ALEMBIC_IS_NOT_THREAD_SAFE, self.transaction(write=True) as connection:
            if self._revision(connection) != REVISION:  # another process may have been first
                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", _SCRIPTS)
                command.upgrade(config, "head")

    def _absent(self) -> StoreError:
        return StoreError(
            f"There is no result store at {self.name}. Check the name, or score or import a run to make one."
        )

    def _foreign(self) -> StoreError:
        return StoreError(f"{self.name} is not a Counterplay result store. Give another file for the store.")


def _parse(location: str) -> sa.URL:
    """No message here quotes the location, since a password in a malformed one cannot be found."""
    if not looks_like_url(location):
        return _file_url(location)
    protect(location)
    try:
        url = sa.make_url(location.strip())
        if url.get_backend_name() == "sqlite":
            return _file_url(url.database or ":memory:")
        # Each of these would put a part of the password where it is printed.
        names = f"{url.username}{url.database}{str(url.host).replace(':', '')}"
        if re.search(r"[=;:]", names) or location.partition("?")[0].count("@") > (url.username is not None):
            raise ValueError
        if url.password and location.count("@") > 1:
            raise ValueError
    except (sa.exc.ArgumentError, ValueError):
        raise StoreError(
            "Cannot read the store's URL. Write it as postgresql://user:password@host:port/database, "
            "with %40 for an @ in the password. If it is a file's name, start it with ./"
        ) from None
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise StoreError(f"A store cannot be kept in {url.drivername}. Give a file or a postgresql:// URL.")
    return url.set(drivername="postgresql+psycopg")


def _file_url(path: str) -> sa.URL:
    if path == ":memory:":
        raise StoreError("A store in memory would keep nothing. Give a file or a postgresql:// URL.")
    return sa.URL.create("sqlite", database=str(Path(path).expanduser().absolute()))
