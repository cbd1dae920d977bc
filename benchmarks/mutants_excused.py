"""Mutants that a comparison of results misjudges: exercise, reason and changes."""

NEXT = "predict(values[-window:].reshape(1, window, 1))"
FILLED = "daily.groupby(daily.index.day_of_week).ffill()"

EXCUSED: dict[str, dict[str, list[str]]] = {
    "01.5": {
        "An array that holds the one right number is accepted.": [
            f"{NEXT}.item() → {NEXT}",
            f"return {NEXT}.item() → return np.ravel({NEXT}.item())",
        ],
    },
    "11.2": {
        "The numbers are the same, but the task asks for a Series: rightly refused.": [
            f"return {FILLED} → return np.ravel({FILLED})"
        ],
    },
    "11.7": {
        "The capstone leaves the window and the length of the trial to the learner.": [
            "window=28 → window=27",
            "window=28 → window=29",
            "-400 → -399",
            "-400 → -401",
            "-400 → 400",
            "-400:-horizon → -400:-horizon - 1",
        ],
        "The forecasts and claims still meet all that the four tasks ask of them.": [
            "SeasonalNaive(7) → SeasonalNaive(6)",
            "SeasonalNaive(7) → SeasonalNaive(8)",
        ],
    },
}
