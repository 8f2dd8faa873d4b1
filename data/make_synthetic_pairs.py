"""Writes synthetic-pairs.csv: invented pronoun/candidate pairs, drawn from a seeded model and from no corpus.

usage: python3 data/make_synthetic_pairs.py > data/synthetic-pairs.csv
"""
import csv
import math
import random
import sys

SEED = 2009
ANAPHORS = 420
GENDERS = ["Masc", "Fem", "Neut"]
ROLES = ["subj", "obj", "obl", "attr"]

Row = dict[str, int | str]


def candidate(draw: random.Random, anaphor: Row, order: int, sentences_back: int, words_back: int) -> Row:
    gender, number = draw.choice(GENDERS), draw.choices(["Sing", "Plur"], [3, 1])[0]
    role = draw.choices(ROLES, [3, 3, 2, 2])[0]
    is_pronoun = draw.random() < (0.4 if role == "subj" else 0.1)
    topic = "t" if draw.random() < (0.8 if role == "subj" or is_pronoun else 0.3) else draw.choice("ffc")
    agrees = gender == anaphor["anaph_gen"], number == anaphor["anaph_num"]
    is_actant = role in ("subj", "obj")
    return anaphor | {
        "cand_gen": gender,
        "cand_num": number,
        "cand_fun": role,
        "cand_pos": "PRON" if is_pronoun else draw.choices(["NOUN", "PROPN"], [4, 1])[0],
        "cand_tfa": topic,
        "cand_akt": int(is_actant),
        "gen_agree": int(agrees[0]),
        "num_agree": int(agrees[1]),
        "lemma_agree": int(is_pronoun and all(agrees)),
        "akt_agree": int(is_actant == (anaphor["anaph_fun"] in ("subj", "obj"))),
        "subj_agree": int((role == "subj") == (anaphor["anaph_fun"] == "subj")),
        "app_in_coord": int(draw.random() < 0.08),
        "sibl": int(sentences_back == 0 and draw.random() < 0.2),
        "coll": int(draw.random() < 0.15),
        "cand_freq": int(draw.random() < (0.7 if topic == "t" else 0.3)),
        "sent_dist": sentences_back,
        "clause_dist": sentences_back + order // 3,
        "cand_ord": order,
        "file_deepord_dist": words_back,
    }


def salience(draw: random.Random, pair: Row) -> float:
    """Agreement matters most, then role, givenness and nearness. The other columns are noise."""
    weights = {"gen_agree": 4.0, "num_agree": 3.0, "cand_akt": 1.5, "subj_agree": 0.7, "sibl": -2.0, "cand_ord": -0.35}
    gumbel_noise = -math.log(-math.log(draw.random()))
    return sum(weight * int(pair[name]) for name, weight in weights.items()) + (pair["cand_tfa"] == "t") + gumbel_noise


def pairs(draw: random.Random, number: int) -> list[Row]:
    anaphor: Row = {
        "anaph_id": f"a{number}",
        "anaph_gen": draw.choice(GENDERS),
        "anaph_num": draw.choices(["Sing", "Plur"], [3, 1])[0],
        "anaph_fun": draw.choices(ROLES, [5, 2, 1, 2])[0],
    }
    in_own_sentence, words_back, rows = draw.randint(0, 4), 0, []
    for order in range(1, draw.randint(4, 9)):
        words_back += draw.randint(1, 5)
        rows.append(candidate(draw, anaphor, order, int(order > in_own_sentence), words_back))
    scores = [salience(draw, row) for row in rows]
    return [row | {"class": int(score == max(scores) and score > 4.5)} for row, score in zip(rows, scores)]


def main() -> None:
    draw = random.Random(SEED)
    rows = [row for number in range(1, ANAPHORS + 1) for row in pairs(draw, number)]
    writer = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main()
