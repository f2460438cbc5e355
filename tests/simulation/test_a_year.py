import pytest

from tests.simulation.team import Year, keeps_its_promises


@pytest.mark.slow
def test_in_a_year_of_mishaps_only_unneeded_rules_go(tmp_path):
    year = Year(tmp_path, seed=1)
    figures = year.run()
    assert keeps_its_promises(figures) and figures["trials of needed rules"] > 20, (
        figures,
        year.false_proposals,
    )
