"""The quiz that ends each chapter: ``quizzes`` reads one, and ``showing`` shows it."""
