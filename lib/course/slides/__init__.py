"""A deck for each chapter: ``outline`` reads its page, and ``decks`` picks slides."""
