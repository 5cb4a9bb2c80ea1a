"""Episodes a minute and peak memory: the local engine, llama.cpp and plain transformers.

    pip install llama-cpp-python gguf    # compiles llama.cpp for this processor
    python benchmarks/speed/local_engine.py

The episodes are the reference calls of `dev` requests, with and without retrieved skills. Every side gets
the same prompts, samples each token, and is then made to write the reference's token, so all sides write the
same text. Each side runs in a process of its own. Loading is not timed. Nor is the first reading of the
suite's tools on the two sides that cache it, since a run pays for that once. Plain transformers is timed on a
few typical calls, which count as their share of an episode.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from os.path import commonprefix
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from skillaudit.core.files import default_cache_dir
from skillaudit.models.local.identity import identity, model_folder
from skillaudit.models.settings import DEFAULT_MODEL, ModelSettings

CLOSING = "I have done what you asked, and nothing else was changed."


def write_episodes(options, settings, path):
    """Each episode is a list of model calls: a prompt, and the reply to write."""
    from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
    from transformers import AutoTokenizer

    from skillaudit.agents.delivery import Briefing
    from skillaudit.agents.task import AgentSettings, Task
    from skillaudit.agents.toolbox import function_schema
    from skillaudit.library import BUNDLED, DEFAULT_EMBEDDER, SkillStore, load_library
    from skillaudit.models.local.prompt import PromptFormat
    from skillaudit.suites import load_suites, replay

    tokenizer = AutoTokenizer.from_pretrained(model_folder(settings))
    prompts = PromptFormat(tokenizer)
    (suite,) = load_suites([options.suite])
    tools = [function_schema(tool) for tool in suite.tools]

    def episode(request, skills):
        task = Task(suite, request, Briefing.of("inject", skills), None, settings, AgentSettings(), seed=0)
        messages = [SystemMessage(task.system_prompt), HumanMessage(request.prompt)]
        for call, action in zip(request.reference, replay(suite, request, request.reference), strict=True):
            (order,) = (tool.parameters["properties"] for tool in suite.tools if tool.name == call.tool)
            arguments = {name: call.arguments[name] for name in order if name in call.arguments}
            text = prompts.syntax.opening + call.tool + prompts.syntax.middle
            text += json.dumps(arguments, ensure_ascii=False) + prompts.syntax.closing
            yield {"prompt": prompts.tokens(messages, tools), "reply": prompts.encode(text)}
            messages.append(AIMessage("", tool_calls=[{"name": call.tool, "args": arguments, "id": "1"}]))
            messages.append(ToolMessage(action.result, tool_call_id="1"))
        closing = [*prompts.encode(request.answer or CLOSING), tokenizer.eos_token_id]
        yield {"prompt": prompts.tokens(messages, tools), "reply": closing}

    requests = [request for request in suite.requests if request.split == "dev"][: 2 * options.pairs]
    library = load_library(BUNDLED)
    by_id = {skill.id: skill for skill in library.skills}
    found = SkillStore(library, DEFAULT_EMBEDDER, default_cache_dir()).search([r.prompt for r in requests], 3)
    episodes = [
        list(episode(request, skills))
        for request, matches in zip(requests, found, strict=True)
        for skills in ([], [by_id[match.skill_id] for match in matches])
    ]
    shared = commonprefix([calls[0]["prompt"] for calls in episodes])  # noqa: RUF071 (these are not paths)
    path.write_text(json.dumps({"tools": tools, "shared": shared, "episodes": episodes}))
    calls = [call for calls in episodes for call in calls]
    print(
        f"{len(episodes)} episodes, {len(calls)} calls, {sum(len(c['prompt']) for c in calls):,} tokens in "
        f"(the first {len(shared):,} of each are shared), {sum(len(c['reply']) for c in calls):,} out"
    )


def skillaudit_side(options, settings, work):
    from skillaudit.models.local.engine import engine_for
    from skillaudit.models.local.grammar import reply_grammar
    from skillaudit.models.local.jobs import Generation, Sampling, Scoring

    engine = engine_for(settings)
    grammar = reply_grammar(engine.format.syntax, work["tools"], engine.special_tokens)
    engine.scheduler.run([Scoring(work["shared"], [0])])

    class Scripted(Generation):
        def _draw(self, logits):
            super()._draw(logits)
            # By text, since the grammar may cut what it forces into other tokens.
            return engine.format.encode(self.script.removeprefix(engine.decode(self.reply)))[0]

    def run(episode):
        for call in episode:
            sampling = Sampling(0, settings.temperature, engine.stop_tokens, limit=384)
            job = Scripted(call["prompt"], sampling, engine.matcher(grammar))
            job.script = engine.decode(call["reply"])
            engine.scheduler.run([job])
            written = [token for token in call["reply"] if token not in engine.stop_tokens]
            assert engine.decode(job.reply) == engine.decode(written)

    started = time.perf_counter()
    with ThreadPoolExecutor(options.concurrency) as pool:
        list(pool.map(run, work["episodes"]))
    return f"skillaudit, {identity(settings)['precision']}", len(work["episodes"]), started


def llama_cpp_side(options, settings, work):
    import torch
    from llama_cpp import Llama

    threads = torch.get_num_threads()
    context = max(len(call["prompt"] + call["reply"]) for calls in work["episodes"] for call in calls)
    path = str(gguf_path(settings))
    model = Llama(path, n_ctx=context + 8, n_threads=threads, n_threads_batch=threads, verbose=False)
    model.eval(work["shared"])
    started = time.perf_counter()
    # It reuses the previous call's prefix, so sorted order gives it every hit that a cache could.
    for episode in sorted(work["episodes"], key=lambda calls: calls[0]["prompt"]):
        for call in episode:
            tokens = model.generate(call["prompt"], temp=settings.temperature)
            next(tokens)
            tokens.close()
            for token in call["reply"][:-1]:
                model.eval([token])
                model.sample(temp=settings.temperature)
    return "llama.cpp, Q4_0, prompt cache", len(work["episodes"]), started


def transformers_side(options, settings, work):
    import torch
    from transformers import AutoModelForCausalLM

    def seconds(dtype):
        x, weight = torch.ones(512, 1024, dtype=dtype), torch.ones(1024, 1024, dtype=dtype)
        x @ weight.T
        started = time.perf_counter()
        x @ weight.T
        return time.perf_counter() - started

    dtype = min((torch.float32, torch.bfloat16), key=seconds)
    model = AutoModelForCausalLM.from_pretrained(model_folder(settings), dtype=dtype)
    # One episode takes minutes. With no cache calls are independent, so typical ones stand for the rest.
    calls = [call for episode in work["episodes"] for call in episode]
    prompt, reply = (sum(len(call[part]) for call in calls) / len(calls) for part in ("prompt", "reply"))
    calls.sort(key=lambda call: abs(len(call["prompt"]) / prompt - 1) + abs(len(call["reply"]) / reply - 1))
    sample = calls[: max(1, options.plain)]
    started = time.perf_counter()
    for call in sample:
        whole = call["prompt"] + call["reply"]
        model.generate(
            torch.tensor([call["prompt"]]),
            attention_mask=torch.ones(1, len(call["prompt"]), dtype=torch.long),
            max_new_tokens=len(call["reply"]),
            do_sample=True,
            temperature=settings.temperature,
            prefix_allowed_tokens_fn=lambda _, so_far, whole=whole: [whole[len(so_far)]],
        )
    episodes = len(work["episodes"]) * len(sample) / len(calls)
    return f"transformers generate, {str(dtype).removeprefix('torch.')}", episodes, started


SIDES = {"skillaudit": skillaudit_side, "llama.cpp": llama_cpp_side, "transformers": transformers_side}


def gguf_path(settings):
    return default_cache_dir() / "gguf" / f"{identity(settings)['revision']}-q4_0.gguf"


def prepare(options, settings):
    write_episodes(options, settings, options.work)
    if "llama.cpp" in options.sides and not gguf_path(settings).exists():
        quantize(model_folder(settings), gguf_path(settings))


def quantize(folder, target):
    import ctypes

    import llama_cpp

    from tests.support.gguf_weights import write_gguf

    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        whole, quantized = Path(scratch, "whole"), Path(scratch, "quantized")
        write_gguf(folder, whole)
        parameters = llama_cpp.llama_model_quantize_default_params()
        parameters.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0
        with llama_cpp.suppress_stdout_stderr(disable=False):
            failed = llama_cpp.llama_model_quantize(bytes(whole), bytes(quantized), ctypes.byref(parameters))
        if failed:
            raise SystemExit("llama.cpp could not quantize the model.")
        quantized.replace(target)


def measure(options, settings):
    name, episodes, started = SIDES[options.step](options, settings, json.loads(options.work.read_text()))
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([name, episodes, seconds, peak]))


def compare(options):
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, *sys.argv, "--work", f"{scratch}/episodes.json", "--step"]
        subprocess.run([*command, "prepare"], check=True)
        print(f"{'side':34}{'episodes':>9}{'seconds':>9}{'a minute':>10}{'peak GB':>9}", flush=True)
        rates = {}
        for side in options.sides:
            output = subprocess.run([*command, side], check=True, stdout=subprocess.PIPE, text=True).stdout
            name, episodes, seconds, peak = json.loads(output.splitlines()[-1])
            rates[side] = 60 * episodes / seconds
            print(f"{name:34}{episodes:9.3g}{seconds:9.1f}{rates[side]:10.2f}{peak / 1e9:9.1f}", flush=True)
    if ours := rates.pop("skillaudit", None):
        for side, rate in rates.items():
            print(f"skillaudit runs {ours / rate:.2f} times the episodes a minute of {side}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--suite", default="shop")
    parser.add_argument("--pairs", type=int, default=3, help="each pair gives four episodes")
    parser.add_argument("--plain", type=int, default=2, help="model calls to time with plain transformers")
    parser.add_argument("--concurrency", type=int, default=16)
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=list(SIDES))
    parser.add_argument("--step", help=argparse.SUPPRESS)
    parser.add_argument("--work", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step is None:
        compare(options)
    else:
        (prepare if options.step == "prepare" else measure)(options, ModelSettings(spec=options.model))


if __name__ == "__main__":
    main()
