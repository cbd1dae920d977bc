"""The dates on which a series has values.

``timeline`` lists them and ``spacing`` infers them, with the sessions of ``exchanges``
and the 4-4-5 periods of ``retail``. ``holidays`` marks the public holidays among them.
"""
