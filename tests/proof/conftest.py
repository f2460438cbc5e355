import pytest


@pytest.fixture(params=[True, False], ids=["with the fault", "without it"])
def fault(request):
    """Each test runs twice, so that a govbot which never weakens a rule fails too."""
    return request.param
