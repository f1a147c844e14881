"""The turn embedder: a ready int8 export of all-MiniLM-L6-v2, and its tokenizer without padding."""

import shutil
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

SOURCE, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"


def export_embedder(out: Path) -> None:
    network = hf_hub_download(SOURCE, "onnx/model_quantized.onnx", revision=REVISION)
    shutil.copyfile(network, out / "embedder.onnx")
    tokenizer = Tokenizer.from_file(hf_hub_download(SOURCE, "tokenizer.json", revision=REVISION))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(out / "embedder-tokenizer.json"), pretty=False)
