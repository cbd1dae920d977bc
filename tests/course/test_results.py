from lib.course.results import Results


def test_small_counts_are_spelled_and_large_ones_are_not():
    r = Results()
    r.spelled(a=0, b=12, c=20, d=21, e=1310)
    assert repr([r.a, r.b, r.c, r.d, r.e]) == "[zero, twelve, twenty, 21, 1,310]"


def test_quoted_text_stays_text():
    r = Results()
    r.text(file="<b>.csv")
    assert "&lt;b&gt;.csv" in r.file._repr_html_()
