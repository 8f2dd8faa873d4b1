"""Makes synthetic chains, and writes their scores by scorch, a port of the CoNLL scorer. Run it in this folder."""
import json
import random
from pathlib import Path

from scorch import scores

WORDS = 60
METRICS = {"muc": scores.muc, "bcub": scores.b_cubed, "ceafm": scores.ceaf_m, "ceafe": scores.ceaf_e,
           "blanc": scores.blanc}


def chains(entity_of: dict[int, int]) -> list[set[int]]:
    found = [{word for word, own in entity_of.items() if own == entity} for entity in sorted(set(entity_of.values()))]
    return [chain for chain in found if len(chain) > 1]


def write(name: str, own: list[set[int]]) -> None:
    clusters = [[[word, word] for word in sorted(chain)] for chain in own]
    document = {"doc_key": "synthetic", "sentences": [[f"w{word}" for word in range(WORDS)]], "clusters": clusters}
    Path(name).write_text(json.dumps(document) + "\n")


draw = random.Random(1)
gold = {word: draw.randrange(8) for word in range(50)}
# The response misses ten mentions, invents ten, and moves about a third of the rest.
guess = {word: gold[word] if word in gold and draw.random() < 0.7 else draw.randrange(10) for word in range(10, WORDS)}
key, response = chains(gold), chains(guess)
write("key.jsonl", key)
write("response.jsonl", response)
lines = [f"{name}_{part},{value}\n" for name, metric in METRICS.items()
         for part, value in zip("rpf", metric(key, response), strict=True)]
Path("scorch.csv").write_text("metric,value\n" + "".join(lines))
