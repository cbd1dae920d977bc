"""The numbers that the method is tuned by. Each member's own are in ``members``.

To change one, compare the accuracy benchmark, on earlier stretches, before and after.
"""

# Limits, which bound the time and the memory of a run.
LONGEST_HORIZON = 1000
MOST_FORECASTS = 1_000_000  # series times steps
MOST_ROWS = 50_000  # of each series
LARGEST_BATCH = 2000  # series
MANY = 100  # series; fewer do not repay starting processes, or training one more LSTM

# The backtest.
STRETCHES = 5  # validation and test each take one such part of the rows
SHORT_STRETCHES = 4  # or up to one of these, if that is what a horizon needs
LONGEST_STRETCH = 1000  # rows; in more, the fits would be out of date
ORIGINS_PER_HORIZON = 2  # more would overlap too much to say anything new
ENOUGH_ORIGINS = 24  # are kept all the same, as so few cost little
ORIGINS = 200  # in a stretch, shared among all the series, since each costs time
FEWEST_ORIGINS, MOST_ORIGINS = 4, 100  # for each series
FEWEST_ROWS = 4  # before an origin
GROWN = 0.5  # of its rows; forecasts from earlier say little of a series as it is now
SETTLING = 3  # rows after a level shift, in which no forecast could have known of it

# The weights.
LEARNING_RATE = 2.5  # how fast they leave the priors, as evidence grows
CLOSE = 0.5  # in logs; a smaller gap to the best member counts only by its square
LARGEST_GAP = 3  # in logs, so that one series cannot decide for a whole batch
WEIGHT_CORRELATION = 0.25  # assumed between what two series say of a member
SMALLEST_WEIGHT = 0.02  # a member with less is dropped
DECISIVE = 0.5  # of persistence's error; on a random walk, luck seldom gets so low
ROUNDING = 1e-9  # of a typical value; a smaller error is none

# Totals.
DEGREES = 10  # of freedom of Student's t: totals have heavier tails than the normal
SERIES_CORRELATION = 0.2  # the prior, as shops of one firm share weather and customers
