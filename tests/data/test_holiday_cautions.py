"""What a user is told about the holidays that a calendar lacks."""

import re

import pytest

from lib.data.calendars.holidays import cautions, holiday_dates
from lib.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize(
    ("country", "day"),
    [
        ("GB", "Easter Monday"),
        ("ca", "Thanksgiving Day"),
        ("AU", "King's Birthday"),
        ("DE", "Reformation Day"),
        ("CH", "Good Friday"),
    ],
)
def test_days_that_most_regions_have_are_named_with_a_region_that_has_them(
    country, day
):
    [sentence] = cautions(country, 2020, 2025)
    region = re.findall("country='(.*?)'", sentence)[-1]
    assert day in sentence and day not in holiday_dates(country, 2025, 2025)
    assert day in holiday_dates(region, 2025, 2025)
    assert cautions(region, 2020, 2025) == []


@pytest.mark.parametrize("country", ["US", "FR", "JP", "CN", "SA", "IN", "HU"])
def test_a_whole_calendar_needs_no_caution(country):
    assert cautions(country, 2005, 2030) == []


def test_years_without_holidays_are_named():
    assert cautions("DE-BY", 1990, 2000)[0].endswith("for DE-BY in 1990.")
    assert cautions("DE", 1970, 1980)[0].endswith("for DE in 1970 to 1980.")


def test_years_without_the_moving_holidays_are_named():
    [sentence] = cautions("IN", 1998, 2037)
    assert (
        sentence.startswith("In 1998 to 2000 and 2036 to 2037") and "Holi" in sentence
    )


def test_an_unknown_country_is_refused():
    with pytest.raises(InputError, match="no country"):
        cautions("XX", 2020, 2021)
