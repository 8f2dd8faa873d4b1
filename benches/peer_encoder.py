"""The PyTorch side of compare.py. Prints the seconds that encoding takes once the model and the subwords are loaded.

usage: peer_encoder.py MODEL THREADS FILE.conllu …
"""
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

# As `embed` does by default: the layers that it runs, a window without its two ends, and how far windows lie apart.
LAYERS, WINDOW, STEP = 10, 510, 384


def texts(path: Path) -> list[str]:
    """Each document as it would be printed."""
    documents = [""]
    for line in path.read_text().splitlines():
        fields = line.split("\t")
        if line.startswith("# newdoc"):
            documents.append("")
        elif fields[0].isdigit():
            documents[-1] += fields[1] if fields[3] == "PUNCT" else f" {fields[1]}"
    return [text for text in documents if text]


def main(name: str, threads: int, paths: list[Path]) -> float:
    torch.set_num_threads(threads)
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(name, num_hidden_layers=LAYERS, add_pooling_layer=False).eval()
    windows = []
    for text in (text for path in paths for text in texts(path)):
        ids = tokenizer(text, add_special_tokens=False)["input_ids"]
        for start in range(0, max(len(ids) - (WINDOW - STEP), 1), STEP):
            windows.append([tokenizer.cls_token_id, *ids[start:start + WINDOW], tokenizer.sep_token_id])
    with torch.inference_mode():
        model(torch.tensor([windows[0]]))
        started = time.perf_counter()
        for window in windows:
            model(torch.tensor([window]), output_hidden_states=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    print(main(sys.argv[1], int(sys.argv[2]), [Path(path) for path in sys.argv[3:]]))
