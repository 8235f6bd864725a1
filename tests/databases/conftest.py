from tests.databases.engines import duck, engine, pg8000, postgres, sqlite  # noqa: F401
