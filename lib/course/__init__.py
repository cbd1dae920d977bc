"""The machinery of the course. Nothing else in ``lib`` imports from here.

``cli`` is the ``course`` command, and each of its jobs has a folder: ``book``,
``exercises``, ``grading``, ``forecast`` and ``workspace``. Chapters themselves use
``results``, ``interactive`` and ``quizzes``. ``layout`` says where things are in a
copy, and ``stopping`` how a command ends early.
"""
