import sqlite3
from contextlib import closing

import pytest

from metagate.adapters.sql import SqlAdapter
from metagate.adapters.testing import AdapterConformance


def mount(url):
    return SqlAdapter(SqlAdapter.config_class(url=url))


def creating(name, mark='"'):
    return f"CREATE TABLE {mark}{name.replace(mark, mark * 2)}{mark} (id bigint, email varchar(80))"


class TestSqlite(AdapterConformance):
    @pytest.fixture
    def adapter(self, tmp_path):
        (tmp_path / "shop.db").touch()
        with closing(mount(f"sqlite:///{tmp_path / 'shop.db'}")) as adapter:
            yield adapter

    @pytest.fixture
    def create(self, tmp_path):
        def create(names):
            with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
                connection.executescript(";".join(["BEGIN", *map(creating, names), "COMMIT"]))
            return ("main",)

        return create

    def adapter_at(self, port):
        # SQLite has no network, but the code around the driver is the same for every database.
        return mount(f"postgresql://reader:secret@127.0.0.1:{port}/shop")


class ServerConformance(AdapterConformance):
    @pytest.fixture
    def url(self, request):
        return request.getfixturevalue(self.scheme).create_database()

    @pytest.fixture
    def adapter(self, url):
        with closing(mount(url)) as adapter:
            yield adapter

    @pytest.fixture
    def create(self, request, url):
        def create(names):
            server = request.getfixturevalue(self.scheme)
            with server.connect(url) as connection, connection.cursor() as cursor:
                for name in names:
                    cursor.execute(creating(name, self.quote))
            return (self.schema or url.rpartition("/")[2],)

        return create

    def adapter_at(self, port):
        return mount(f"{self.scheme}://reader:secret@127.0.0.1:{port}/shop")


@pytest.mark.real
class TestPostgres(ServerConformance):
    scheme, quote, schema = "postgres", '"', "public"


@pytest.mark.real
class TestMariaDb(ServerConformance):
    scheme, quote, schema = "mariadb", "`", None
