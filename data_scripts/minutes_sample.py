"""Write the sample of the guide to a task of one's own: minutes_sample.py FILE.csv.

Each line of some model-written minutes has a pronoun, and the task is to say which attendee it means.
"""

import csv
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

LINES = 180
NAMES = {
    "she": ("Alma", "Carla", "Edith", "Greta", "Irene", "Karen", "Maria", "Olga"),
    "he": ("Boris", "David", "Felix", "Hugo", "Jonas", "Leon", "Nils", "Peter"),
}
TOPICS = ("budget", "rota", "lease", "website", "survey", "audit", "catalogue", "contract", "forecast")
# With the attendee that the pronoun means: by place, none, or the one whose team has the topic.
FRAMES = (
    ("{0} told {1} that {p} would redo the {topic}. {2} took notes.", 0),
    ("{2} was late. {0} promised {1} that {p} would finish the {topic}.", 0),
    ("{0} presented the {topic} to {1} and {2}. {P} will send it round.", 0),
    ("After a question from {1}, {0} said that {p} had checked the {topic}. {2} left early.", 0),
    ("{0} asked {1} to review the {topic}, and {p} agreed. {2} abstained.", 1),
    ("{2} opened the meeting. {0} thanked {1} because {p} had mended the {topic}.", 1),
    ("{0} handed the {topic} over to {1}, and {p} accepted it. {2} objected.", 1),
    ("{0}, {1} and {2} went through the {topic}. {P} will write it up.", "team"),
    ("The {topic} was raised with {0}, {1} and {2}. {P} will report next week.", "team"),
    ("{0} and {1} argued with {2} over the {topic}, which {p} will now revise.", "team"),
    ("{0} and {1} phoned the landlord, but {p} had not seen the {topic}. {2} will try again.", None),
    ("{0} sent apologies. An inspector wrote to {1} and {2}, and {p} wants the {topic} soon.", None),
)


def rows(line: int, random: Random) -> Iterator[dict[str, object]]:
    pronoun, (frame, meant) = random.choice(list(NAMES)), random.choice(FRAMES)
    names, on_team = random.sample(NAMES[pronoun], 3), random.randrange(3)
    marked = frame.format(*names, topic=random.choice(TOPICS), p=f"<{pronoun}", P=f"<{pronoun.title()}")
    if meant == "team":
        meant = on_team if random.random() < 0.85 else random.randrange(3)
    for name in sorted(names):
        yield {
            "line": line,
            "text": marked.replace("<", ""),
            "start": marked.index("<"),
            "end": marked.index("<") + len(pronoun),
            "name": name,
            "on_team": int(names.index(name) == on_team),
            "years": random.randint(1, 20),
            "meant": int(names.index(name) == meant),
        }


def main(output: str) -> None:
    random = Random(0)
    table = [row for line in range(1, LINES + 1) for row in rows(line, random)]
    with Path(output).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(table[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(table)


if __name__ == "__main__":
    main(*sys.argv[1:])
