"""Real Claude Code on a real local model, served by llama.cpp: four pairs of `home`, with its skills.

    python -m benchmarks.real_client FOLDER [HUB_ID]

Run scripts/validators and scripts/clients first. FOLDER gets the weights, the cache and the run.
"""

import os
import sys
from pathlib import Path

from skillaudit.cli.main import run
from skillaudit.core.files import bundled
from tests.support.clients import INSTALLED
from tests.support.gguf_weights import write_gguf
from tests.support.llama import WITH_TOOLS, llama_server

FLAGS = (
    "--agent claude-code --model anthropic:smollm2 --suite home --limit 4 --max-steps 3 "
    "--max-reply-tokens 120 --temperature 0 --concurrency 1 --timeout 900 --cache-dir cache --out run"
)


def main(folder, model="HuggingFaceTB/SmolLM2-135M-Instruct"):
    os.environ["PATH"] = f"{(INSTALLED / 'claude-code/bin').resolve(strict=True)}:{os.environ['PATH']}"
    Path(folder).mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    write_gguf(model, Path("model.gguf"))
    with llama_server("model.gguf", *WITH_TOOLS, context=8192) as url:
        return run(["compare", str(bundled("skills") / "home"), *FLAGS.split(), "--base-url", url])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
