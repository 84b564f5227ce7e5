"""Put the questions of everyday_texts.toml to `ask`, and print each answer."""

import tomllib
from collections import Counter
from pathlib import Path

from entityrank import ask


def main() -> None:
    tally: Counter[tuple[str, str]] = Counter()
    for kind, entry in tomllib.loads(
        Path(__file__).with_name("everyday_texts.toml").read_text("utf-8")
    ).items():
        for question, word in entry["questions"].items():
            answers = ask(question, text=entry["text"])
            verdict = "none" if answers.answer is None else "right" if word in answers.answer else "wrong"
            tally[answers.model, verdict] += 1
            guesses = [f"{each.candidate} ({each.probability:.0%})" for each in answers.ranking[:2]]
            print(f"{verdict:<6}{kind}: {question} -> {', '.join(guesses)}")
    print(sorted(tally.items()))


if __name__ == "__main__":
    main()
