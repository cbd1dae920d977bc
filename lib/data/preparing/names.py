"""The column names that break a tie when the values cannot say what a column holds.

Only a whole name counts: ``Close`` is in the table, and ``Cathedral Close`` is not.
"""

import re
from itertools import product


def _numbered(things: str) -> str:
    """``store`` as ``store storeid storeno`` and so on."""
    endings = "", "id", "no", "nr", "nbr", "num", "number", "code", "key"
    return " ".join(map("".join, product(things.split(), endings)))


NAMES = {
    # Prices, from the best to forecast, and the other columns of a market's file.
    "adjusted": "adjclose adjustedclose closeadj adjprice adjustedprice "
    "splitadjustedprice",
    "close": "close closelast closeprice closingprice unadjustedclose pxlast "
    "schlusskurs",
    "price": "price last lastprice shareprice stockprice unitprice nav preis kurs",
    "quote": "open high low volume vol",
    # What other series are.
    "flow": "sales dailysales weeklysales monthlysales netsales totalsales sold units "
    "unitssold quantity qty demand revenue turnover takings income profit cost costs "
    "expenses amount count orders calls visits visitors views pageviews clicks "
    "customers guests bookings tickets transactions passengers hires rentals shipments "
    "signups downloads arrivals admissions consumption usage load kwh umsatz absatz",
    "level": "level stock inventory balance index subscribers members followers "
    "headcount employees population backlog debt mrr arr rate rating score rank",
    "running-total": "cumulative runningtotal meterreading odometer",
    "percent": "percent percentage pct share marketshare occupancy utilisation "
    "utilization",
    # Inputs. A promotion is blank when there is none.
    "weather": "temperature temperatur temp humidity pressure",
    "promotion": "promo promotion discount markdown offer rebate campaign",
    "input": "rain rainfall weather holiday feiertag event closed spend adspend "
    "marketing advertising budget plan",
    # Labels, even if they are numbers: of a series, of one sale, of a row, of a sum.
    "symbol": "symbol ticker id seriesid",
    "code": "code zipcode postcode barcode stockcode "
    + _numbered(
        "store shop branch dept department item product article part sku site region "
        "zone location station meter sensor account category ean upc plu zip filiale "
        "artikel"
    ),
    "sale": _numbered("customer client user member invoice order receipt transaction"),
    "row": "row no column1 unnamed0",
    "total": "total totals grandtotal subtotal sum summe gesamt all overall average "
    "avg mean",
}
CLOSES = ("adjusted", "close")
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
    return _MEANINGS.get(key(str(name)))
