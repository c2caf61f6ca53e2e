import pytest

from annotator.pages.templatetags.ui import signed

NEW_BATCH = "/p/test/models/batches/new"


@pytest.mark.parametrize(
    ("query", "says"),
    [("", "What to run"), ("?model=motion&limit=0", "greater than"), ("?model=motion", "No such video is left")],
)
def test_a_batch_that_cannot_start_offers_the_choice_again(team, query, says):
    page = team.client(team.supervisor).get(NEW_BATCH + query).text
    assert says in page and "See the estimate" in page and "Start on" not in page
    assert ('value="motion" checked' in page) == bool(query)


def test_a_lateness_that_rounds_to_nothing_has_no_sign():
    assert [signed(seconds) for seconds in (0.256, -0.54, -0.001)] == ["+0.26", "−0.54", "0.00"]
