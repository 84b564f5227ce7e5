from dataclasses import dataclass


@dataclass(frozen=True)
class Shortlist:
    needs = ()
