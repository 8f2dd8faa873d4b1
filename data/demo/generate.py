#!/usr/bin/env python3
"""Writes the demo corpus: train.conllu, dev.conllu and test.conllu, beside this file.

The corpus is synthetic and model-labelled. Its sentences come from the templates below, filled by seeded draws,
and its trees and coreference marks follow from the templates.
"""
import random
from dataclasses import dataclass, field
from pathlib import Path

SPLITS = {"train": 14, "dev": 6, "test": 10}
SENTENCES = 9

# A token is form/UPOS/head/relation, and a verb's form is past:lemma. A capital letter alone is a slot for a
# mention: A and B are people, T is a thing, P a place and O an organisation. In an interview, I speaks to Y.
TEMPLATES = {
    "story": [
        "A/2/nsubj found:find/VERB/0/root T/2/obj in/ADP/5/case P/2/obl",
        "A/2/nsubj showed:show/VERB/0/root T/2/obj to/ADP/5/case B/2/obl",
        "B/2/nsubj thanked:thank/VERB/0/root A/2/obj",
        "T/3/nsubj was:be/AUX/3/cop heavy/ADJ/0/root",
        "A/2/nsubj knew:know/VERB/0/root that/SCONJ/5/mark B/5/nsubj wanted:want/VERB/2/ccomp T/5/obj",
        "A/2/nsubj lost:lose/VERB/0/root A/4/nmod:poss +T/2/obj",
        "when/SCONJ/3/mark A/3/nsubj reached:reach/VERB/7/advcl P/3/obj ,/PUNCT/3/punct B/7/nsubj waved:wave/VERB/0/root",
        "A/2/nsubj left:leave/VERB/0/root P/2/obj because/SCONJ/7/mark P/7/nsubj was:be/AUX/7/cop cold/ADJ/2/advcl",
    ],
    "news": [
        "O/2/nsubj hired:hire/VERB/0/root A/2/obj",
        "A/2/nsubj said:say/VERB/0/root that/SCONJ/5/mark O/5/nsubj bought:buy/VERB/2/ccomp T/5/obj",
        "O/2/nsubj closed:close/VERB/0/root P/2/obj",
        "B/2/nsubj criticised:criticise/VERB/0/root A/2/obj",
        "O/2/nsubj sold:sell/VERB/0/root O/4/nmod:poss +T/2/obj to/ADP/6/case B/2/obl",
        "A/2/nsubj denied:deny/VERB/0/root that/SCONJ/5/mark A/5/nsubj damaged:damage/VERB/2/ccomp T/5/obj",
        "T/3/nsubj was:be/AUX/3/cop expensive/ADJ/0/root",
        "B/2/nsubj met:meet/VERB/0/root A/2/obj at/ADP/5/case P/2/obl",
    ],
    "interview": [
        "I/2/nsubj met:meet/VERB/0/root A/2/obj at/ADP/5/case P/2/obl",
        "Y/2/nsubj mentioned:mention/VERB/0/root T/2/obj",
        "A/2/nsubj gave:give/VERB/0/root I/2/iobj T/2/obj",
        "I/2/nsubj heard:hear/VERB/0/root that/SCONJ/5/mark Y/5/nsubj joined:join/VERB/2/ccomp O/5/obj",
        "A/2/nsubj liked:like/VERB/0/root Y/4/nmod:poss +T/2/obj",
        "T/3/nsubj was:be/AUX/3/cop old/ADJ/0/root",
        "I/2/nsubj told:tell/VERB/0/root A/2/iobj that/SCONJ/6/mark B/6/nsubj left:leave/VERB/2/ccomp",
    ],
}
GIVEN_NAMES = {"Fem": ["Alma", "Ines", "Nora", "Vera"], "Masc": ["Bruno", "Emil", "Hugo", "Otto"]}
SURNAMES = ["Ash", "Birch", "Elm", "Hazel", "Larch", "Maple", "Rowan", "Willow"]
TRADES = ["baker", "doctor", "painter", "pilot", "teacher"]
NOUNS = {
    "object": ["boat", "clock", "lamp", "map", "piano", "violin"],
    "place": ["garden", "harbour", "library", "market", "station"],
    "organization": ["company", "council", "museum", "school"],
}
# Subject, object and possessive, by gender or person.
PRONOUNS = {"Fem": "she her her", "Masc": "he him his", "Neut": "it it its", "1": "I me my", "2": "you you your"}
XPOS = {"VERB": "VBD", "AUX": "VBD", "ADP": "IN", "SCONJ": "IN", "ADJ": "JJ", "PUNCT": ","}


@dataclass
class Entity:
    number: int
    kind: str
    gender: str
    noun: str
    name: list[str] = field(default_factory=list)
    last_sentence: int | None = None


@dataclass
class Word:
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str = "_"
    # The relation to the head of its own phrase; the head itself has none.
    relation: str = ""


def pronoun(key: str, relation: str) -> Word:
    case = {"nsubj": 0, "nmod:poss": 2}.get(relation, 1)
    forms = PRONOUNS[key].split()
    feats = [f"Case={['Nom', 'Acc', 'Gen'][case]}"] + ([] if key.isdigit() else [f"Gender={key}"])
    feats += ["Number=Sing", f"Person={key if key.isdigit() else 3}"] + ["Poss=Yes"] * (case == 2) + ["PronType=Prs"]
    return Word(forms[case], forms[0], "PRON", "PRP$" if case == 2 else "PRP", "|".join(feats))


def noun(lemma: str) -> Word:
    return Word(lemma, lemma, "NOUN", "NN", "Number=Sing")


class Document:
    def __init__(self, number: int) -> None:
        self.draws = random.Random(number)
        self.genre = sorted(TEMPLATES)[number % len(TEMPLATES)]
        self.name = f"{self.genre}_{number + 1:02}"
        self.next_entity = 100 * number
        surnames = list(SURNAMES)
        self.people = [self.person(surnames.pop(self.below(len(surnames)))) for _ in range(3)]
        self.speakers = [self.entity("person", "", name) for name in ("Host", "Guest")]
        self.things = {slot: [self.thing(kind) for _ in range(count)] for slot, kind, count
                       in (("T", "object", 3), ("P", "place", 2), ("O", "organization", 2))}

    def below(self, bound: int) -> int:
        """Only `random()` is the same in every version of Python."""
        return int(self.draws.random() * bound)

    def pick(self, items: list[str]) -> str:
        return items[self.below(len(items))]

    def entity(self, kind: str, gender: str, lemma: str) -> Entity:
        self.next_entity += 1
        return Entity(self.next_entity, kind, gender, lemma)

    def thing(self, kind: str) -> Entity:
        return self.entity(kind, "Neut", self.pick(NOUNS[kind]))

    def person(self, surname: str) -> Entity:
        person = self.entity("person", self.pick(["Fem", "Masc"]), self.pick(TRADES))
        person.name = [self.pick(GIVEN_NAMES[person.gender]), surname]
        return person

    def phrase(self, entity: Entity, relation: str, sentence: int) -> list[Word]:
        """A full phrase at first; later a pronoun if the entity is fresh, or else a short phrase."""
        is_new = entity.last_sentence is None
        age = 9 if entity.last_sentence is None else sentence - entity.last_sentence
        entity.last_sentence = sentence
        if age == 0 or (age == 1 and self.below(10) < (8 if relation == "nsubj" else 4)):
            return [pronoun(entity.gender, relation)]
        if entity.name and (is_new or self.below(5) > 0):
            parts = entity.name if is_new else [self.pick(entity.name)]
            return [Word(part, part, "PROPN", "NNP", "Number=Sing", "flat" * at) for at, part in enumerate(parts)]
        article = "a" if is_new and self.below(4) > 0 else "the"
        feats = f"Definite={'Ind' if article == 'a' else 'Def'}|PronType=Art"
        return [Word(article, article, "DET", "DT", feats, "det"), noun(entity.noun)]

    def cast(self, sentence: int) -> dict[str, Entity]:
        """Mostly the same people and things as in the sentence before."""
        for group in (self.people, *self.things.values()):
            if self.below(3) == 0:
                group.insert(0, group.pop(self.below(len(group))))
        turn = sentence // 2 % 2
        cast = {slot: group[0] for slot, group in self.things.items()}
        cast |= {"A": self.people[0], "B": self.people[1], "+T": self.thing("object")}
        return cast | {"I": self.speakers[turn], "Y": self.speakers[1 - turn]}

    def sentence(self, number: int) -> list[str]:
        cast = self.cast(number)
        tokens = [token.split("/") for token in self.pick(TEMPLATES[self.genre]).split()]
        root = next(at for at, token in enumerate(tokens, 1) if token[-1] == "root")
        tokens.append([".", "PUNCT", str(root), "punct"])
        phrases = [self.fill(token, cast, number) for token in tokens]
        starts = [1 + sum(map(len, phrases[:at])) for at in range(len(phrases))]
        heads = [start + [word.relation for word in words].index("") for start, words in zip(starts, phrases)]
        marks = dict.fromkeys(range(1, starts[-1] + 1), "")
        for token, words, start, head in reversed(list(zip(tokens, phrases, starts, heads))):
            if entity := cast.get(token[0]):
                # A possessed noun's mention begins with its possessor.
                first, last = start - (token[0] == "+T"), start + len(words) - 1
                marks[first] += f"(e{entity.number}-{entity.kind}-{head - first + 1}"
                marks[last] += ")" if first == last else f"e{entity.number})"
        phrases[0][0].form = phrases[0][0].form.capitalize()
        rows = []
        for token, words, start, head in zip(tokens, phrases, starts, heads):
            for at, word in enumerate(words, start):
                parent = head if word.relation else ([0] + heads)[int(token[-2])]
                misc = f"Entity={marks[at]}" if marks[at] else "_"
                columns = (at, word.form, word.lemma, word.upos, word.xpos, word.feats, parent, word.relation or token[-1])
                rows.append("\t".join(map(str, (*columns, "_", misc))))
        comments = [f"# sent_id = {self.name}-{number + 1}"]
        if self.genre == "interview":
            comments += [f"# speaker = {cast['I'].noun}", f"# addressee = {cast['Y'].noun}"]
        return [*comments, "# text = " + " ".join(word.form for words in phrases for word in words), *rows, ""]

    def fill(self, token: list[str], cast: dict[str, Entity], sentence: int) -> list[Word]:
        slot, relation = token[0], token[-1]
        if slot in ("I", "Y"):
            return [pronoun("1" if slot == "I" else "2", relation)]
        if slot == "+T":
            return [noun(cast[slot].noun)]
        if slot in cast:
            return self.phrase(cast[slot], relation, sentence)
        form, _, lemma = slot.partition(":")
        return [Word(form, lemma or form, token[1], "." if form == "." else XPOS[token[1]])]

    def lines(self) -> list[str]:
        header = [f"# newdoc id = {self.name}", "# global.Entity = eid-etype-head-other", f"# meta::genre = {self.genre}",
                  "# meta::source = synthetic and model-labelled"]
        return header + [line for number in range(SENTENCES) for line in self.sentence(number)]


def main() -> None:
    first = 0
    for split, count in SPLITS.items():
        lines = [line for number in range(first, first + count) for line in Document(number).lines()]
        Path(__file__).with_name(f"{split}.conllu").write_text("\n".join(lines) + "\n")
        first += count


if __name__ == "__main__":
    main()
