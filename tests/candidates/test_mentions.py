from entityrank import Candidate


def mentions(case):
    """Each mention as its candidate's name and its own text, in reading order."""
    text, tokens = case.passage.text, case.tokens
    return [
        (case.candidates[candidate].name, text[tokens[start]["start"] : tokens[end - 1]["end"]])
        for candidate, start, end, _ in case.mentions.tolist()
    ]


def names(case):
    return [candidate.name for candidate in case.candidates]


def test_markers_are_the_candidates_in_order_of_first_mention(case_of):
    case = case_of(
        "@entity9 met @entity10 . @entity1 saw @entity9 .", "@placeholder met @entity1 or @entity7"
    )
    assert names(case) == ["@entity9", "@entity10", "@entity1"]
    assert case.mentions.tolist() == [(0, 0, 1, 0), (1, 2, 3, 0), (2, 4, 5, 1), (0, 6, 7, 1)]
    assert case.asked["candidate"].tolist() == [-1, -1, 2, -1, -1]


def test_unmentioned_candidates_come_last_by_name_and_repeats_go(case_of):
    assert names(case_of("Di met Cy .", candidates=["Bo", "Cy", "Al", "Di", "Cy"])) == [
        "Di",
        "Cy",
        "Al",
        "Bo",
    ]


def test_the_longest_name_wins_a_place(case_of):
    case = case_of("New York is not York or Yorkshire .", candidates=["York", "New York", "New"])
    assert mentions(case) == [("New York", "New York"), ("York", "York")]


def test_letter_case_only_decides_between_candidates(case_of):
    case = case_of("the king met King and BO .", candidates=["King", "king", "Bo"])
    assert mentions(case) == [("king", "king"), ("King", "King"), ("Bo", "BO")]


def test_aliases_are_mentions_in_the_passage_and_the_question(case_of):
    ada = Candidate("Ada Byron", ("Byron",))
    case = case_of("Ada Byron sat. Byron's cat left.", "___ met Byron", candidates=[ada], tokenized=False)
    assert mentions(case) == [("Ada Byron", "Ada Byron"), ("Ada Byron", "Byron")]
    assert case.asked["candidate"].tolist() == [-1, -1, 0]


def test_stated_mentions_replace_the_search_by_name(case_of):
    candidates = [Candidate("Ada", mentions=((13, 16), (0, 2))), "Bo", Candidate("Cy", mentions=())]
    case = case_of("Ada met Bo . She saw Ada and Cy .", candidates=candidates)
    assert mentions(case) == [("Ada", "Ada"), ("Bo", "Bo"), ("Ada", "She")]


def test_names_may_hold_punctuation(case_of):
    title = "Star Wars: Episode IV"
    case = case_of(f"We saw {title} | twice.", candidates=[title, "|"], tokenized=False)
    assert mentions(case) == [(title, title), ("|", "|")]


def test_without_candidates_the_names_in_the_passage_are_found(case_of):
    case = case_of("The captain, Ilse Varga, sailed to Port Averly. We thanked Varga.", tokenized=False)
    assert mentions(case) == [
        ("Ilse Varga", "Ilse Varga"),
        ("Port Averly", "Port Averly"),
        ("Ilse Varga", "Varga"),
    ]
