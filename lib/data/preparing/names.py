"""The column names that break a tie when the values cannot say what a column holds.

Only a whole name counts: ``Close`` is in the table, and ``Cathedral Close`` is not.
"""

import re
from itertools import product

_NUMBERED = " id no nr nbr num number code key ref"
# A unit may stand without brackets, as in Rain mm.
_UNIT = re.compile(r"[ _](°[CF]|mm|EUR|GBP|USD)$", re.IGNORECASE)


def _joined(firsts: str, seconds: str) -> str:
    """Each word of ``firsts`` with each of ``seconds``. A leading space is no word."""
    return "".join(f" {a}{b}" for a, b in product(firsts.split(), seconds.split(" ")))


NAMES = {
    # Prices, from the best to forecast, and the other columns of a market's file.
    "adjusted": "adjclose adjustedclose closeadj adjprice adjustedprice "
    "splitadjustedprice",
    "close": "close closelast closeprice closingprice unadjustedclose pxlast "
    "schlusskurs",
    "price": "price last lastprice shareprice stockprice unitprice nav preis kurs",
    "quote": "open high low volume vol",
    # What other series are.
    "flow": "sales dailysales weeklysales monthlysales netsales sold units "
    "unitssold quantity qty demand revenue turnover takings income profit cost costs "
    "expenses amount count orders calls visits visitors views pageviews clicks "
    "customers guests bookings tickets transactions passengers hires rentals shipments "
    "signups downloads arrivals admissions consumption usage load kwh umsatz absatz",
    "level": "level stock stocklevel stockonhand unitsinstock inventory balance index "
    "subscribers members followers headcount employees population backlog debt mrr arr "
    "rank",
    "average": "rate ratio rating score speed"
    + _joined("conversion exchange inflation interest unemployment", "rate"),
    "running-total": "cumulative runningtotal meterreading odometer",
    "percent": "percent percentage pct share marketshare"
    + _joined("occupancy utilisation utilization", " rate"),
    # Inputs. A promotion is blank when there is none.
    "weather": "humidity pressure windspeed temperatur"
    + _joined("min max mean avg air", "temp temperature")
    + " temp temperature",
    "promotion": "promo promotion onpromo onpromotion promoflag discount markdown "
    "offer rebate campaign spend adspend"
    + _joined("tv radio online media marketing advertising", "spend"),
    "input": "rain rainfall weather holiday isholiday feiertag event closed plan budget"
    + _joined("ad marketing advertising", " budget"),
    # Labels, even if they are numbers: of a series, of one sale, of a row, of a sum.
    "symbol": "symbol ticker id seriesid",
    "code": "code zipcode postcode barcode stockcode"
    + _joined(
        "store shop branch dept department item product article part sku site region "
        "zone location station meter sensor account category ean upc plu zip filiale "
        "artikel",
        _NUMBERED,
    ),
    "sale": _joined(
        "customer client user member invoice order receipt transaction", _NUMBERED
    ),
    "row": "row no column1 unnamed0",
    "total": "total totals grandtotal subtotal companytotal sum summe gesamt overall"
    + _joined("all", " stores shops branches regions products"),
    "total flow": _joined("total", "sales revenue units orders"),
    "mean": "average avg mean",
}
CLOSES = ("adjusted", "close")
FIELDS = (*CLOSES, "quote")
TOTALS = ("total", "total flow", "mean")
LABELS = ("symbol", "code", "sale")
_MEANINGS = {name: what for what, names in NAMES.items() for name in names.split()}


def key(name: str) -> str:
    """A column's name without case, spaces, punctuation or a unit in brackets."""
    return re.sub(r"\(.*\)|[\W_]", "", name).casefold()


def meaning(name: object) -> str | None:
    """The entry of ``NAMES`` that holds the whole of ``name``, if any does.

    Examples
    --------
    >>> meaning("Adj. Close"), meaning("store_nbr"), meaning("Cathedral Close")
    ('adjusted', 'code', None)
    """
    return _MEANINGS.get(key(_UNIT.sub("", str(name))))


def quoted(name: object, fields: tuple[str, ...] = FIELDS) -> tuple[str, str]:
    """Which of the ``fields`` a column would hold in a market's file, and for what.

    It is for the values to show that the file is one.

    Examples
    --------
    >>> quoted("Adj Close AAPL"), quoted("AAPL.Close"), quoted("AAPL")
    (('adjusted', 'AAPL'), ('close', 'AAPL'), ('', ''))
    """
    name = str(name)
    cuts = [(name[: m.start()], name[m.end() :]) for m in re.finditer("[ ._-]+", name)]
    for field, symbol in [(name, ""), *cuts[::-1], *(cut[::-1] for cut in cuts)]:
        if (what := meaning(field)) and what in fields:
            return what, symbol
    return "", ""
