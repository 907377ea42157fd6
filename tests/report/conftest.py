import pytest

from support import reports


@pytest.fixture(scope="session")
def visits():
    return reports.visits()


@pytest.fixture(scope="session")
def year(visits):
    return reports.contents_of(visits, reports.CODEBOOK)
