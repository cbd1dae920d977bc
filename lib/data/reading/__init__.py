"""From a file as it was downloaded to a dated series, or a long table of many.

``cells`` turns the file into text cells, with ``aligned``, ``workbooks`` and ``xlsx``.
``table`` finds the header, ``grids`` unfolds a table of years by months, ``across``
turns one whose header is dates, and ``columns`` picks the dates and the values.
``parts``, ``spellings`` and ``fractions`` make the dates one column of text, and
``stacked`` leaves one kind of period in it.
``dates`` reads that column, with ``forms``, ``orders`` and ``clocks``,
and ``numbers`` reads the values. ``rows`` chains those steps, and ``series`` puts them
together for one series. ``many`` does so for a whole table: ``records`` finds each
row's series with ``ids`` and the columns to forecast with ``quotes`` and ``targets``,
``values`` reads those, ``plans`` reads the inputs, and ``sums`` adds up single sales.
"""

from lib.data.reading.many import Table, read_table
from lib.data.reading.series import Reading, read_series

__all__ = ["Reading", "Table", "read_series", "read_table"]
