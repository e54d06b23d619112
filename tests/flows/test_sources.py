"""PostgreSQL and S3, with passwords that must be recorded nowhere."""

import logging
from urllib.parse import quote

import boto3
import pytest
import sqlalchemy

from noisefilter import InputError
from noisefilter.errors import SourceUnavailableError
from noisefilter.reading.loading import load_dataset
from noisefilter.sources.address import for_connecting
from noisefilter.workspace.launcher import free_port
from tests.commands import noisefilter, run_json
from tests.datasets import decisions_of, pets
from tests.servers import PASSWORD, Postgres, s3_server

pytestmark = pytest.mark.slow
TABLE = pets(300)


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as database:
        engine = sqlalchemy.create_engine(for_connecting(database.address()), poolclass=sqlalchemy.NullPool)
        TABLE.to_sql("pets", engine, index=False)
        yield database


@pytest.fixture(autouse=True)
def only_the_given_login(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")


def assert_no_password_in(workspace, *printed):
    files = [path for path in workspace.rglob("*") if path.is_file()]
    assert {"prefect.db", "mlflow.db", "settings.json", "report.html"} <= {path.name for path in files}
    for spelling in (PASSWORD, quote(PASSWORD, safe=""), PASSWORD[:6]):
        assert [path for path in files if spelling.encode() in path.read_bytes()] == []
        assert not any(spelling in text for text in printed)


def test_a_query_runs_and_its_password_is_nowhere(project, postgres):
    def command(*arguments, **options):
        done = noisefilter(*arguments, cwd=project.folder, **options)
        return done.stdout + done.stderr

    query = "select * from pets where colour not like '%:x' order by random()"
    options = ("--target", "label", "--id", "tag", "--name", "pets")
    printed = [command("run", postgres.address(), "--query", query, *options)]
    printed.append(command("run", postgres.address(PASSWORD + "x"), "--query", query, *options, status=2))
    assert "authentication failed" in printed[-1]
    project.configure(source=postgres.address(), query=query)
    assert run_json("refresh", "pets.toml", cwd=project.folder)["status"] == "unchanged"
    assert len(list(project.workspace.snapshots.iterdir())) == 1
    assert project.mlflow.search_runs(["1"])[0].data.params["source"] == postgres.address("***")
    assert_no_password_in(project.workspace.root, *printed)


def test_postgres_types_are_read_as_users_mean_them(project, postgres):
    query = """select md5(tag)::uuid as tag, label = 'cat' as label, size::numeric(8, 3), visits,
        array[size, age] as point,
        timestamptz '2024-01-01' + age * interval '9 days' as seen, json_build_object('c', colour) as extra,
        null as empty from pets"""
    table = load_dataset(project.configure(source=postgres.address(), query=query).settings).table
    assert [table[name].dtype.kind for name in ("label", "size", "visits", "seen")] == ["b", "f", "i", "M"]
    assert table.index.str.len().unique().tolist() == [36] and table["extra"].nunique() == 3


def test_a_query_cannot_change_the_source(project, postgres):
    project.configure(source=postgres.address(), query="with gone as (delete from pets returning *) select * from gone")
    with pytest.raises(InputError):
        load_dataset(project.settings)
    assert len(load_dataset(project.configure(query="select * from pets").settings).table) == 300


def test_an_outage_is_retried_and_a_bad_query_is_not(project, postgres, prefect_api, monkeypatch):
    outages = []

    class StartsTheDatabase(logging.Handler):
        def emit(self, record):
            if "Could not query" in record.getMessage():
                outages.append(record)
                postgres.start()

    monkeypatch.setenv("DB_PASSWORD", PASSWORD)
    project.configure(source=postgres.address("${DB_PASSWORD}"), query="select * from pets", retries=0)
    postgres.stop()
    with pytest.raises(SourceUnavailableError):
        project.refresh()
    logger = logging.getLogger("noisefilter.tasks.ingest")
    monkeypatch.setattr(logger, "handlers", [StartsTheDatabase()])
    logger.setLevel(logging.INFO)
    assert project.configure(retries=3).refresh()["status"] == "completed"
    with pytest.raises(InputError, match='"dogs" does not exist'):
        project.configure(query="select * from dogs").refresh()
    assert (len(outages), project.statuses()) == (1, ["FAILED", "FINISHED", "FAILED"])


def test_objects_are_read_by_key_prefix_or_pattern(project):
    login = f"s3://reader:{PASSWORD}@"
    with s3_server(port := free_port()) as endpoint:
        client = boto3.client("s3", endpoint_url=endpoint, aws_access_key_id="writer", aws_secret_access_key="other")
        client.create_bucket(Bucket="zoo")
        for key, rows in {"pets/1.csv": TABLE[:100], "pets/2.csv": TABLE[100:200], "pets-old/1.csv": TABLE}.items():
            client.put_object(Bucket="zoo", Key=key, Body=rows.to_csv(index=False))
        project.configure(s3_endpoint=endpoint)
        for source, n_rows in {
            "zoo/pets/1.csv": 100,
            "zoo/pets": 200,
            "zoo/pets/": 200,
            "zoo/pets/[2-9].csv": 100,
        }.items():
            assert len(load_dataset(project.configure(source=login + source).settings).table) == n_rows
        for source in ("zoo/nothing.csv", "no-bucket/pets", "zoo/pets/*.parquet"):
            with pytest.raises(InputError, match=source.partition("/")[0]):
                load_dataset(project.configure(source=login + source).settings)

        project.configure(source=f"{login}zoo/pets/")
        assert run_json("refresh", "pets.toml", cwd=project.folder)["rows"] == 200
        client.put_object(Bucket="zoo", Key="pets/3.csv", Body=TABLE[200:].to_csv(index=False))
        assert (
            decisions_of(run_json("refresh", "pets.toml", cwd=project.folder)).index.tolist() == TABLE["tag"].tolist()
        )
    assert len(list(project.workspace.snapshots.iterdir())) == 3

    project.configure(retries=1)
    down = noisefilter("refresh", "pets.toml", cwd=project.folder, status=1)
    assert down.stderr.count("Could not fetch") >= 2 and str(port) in down.stderr
    assert_no_password_in(project.workspace.root, down.stderr)
