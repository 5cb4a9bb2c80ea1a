"""Whatever is batched, cached or evicted, the engine computes what plain transformers does."""

import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from transformers import AutoModelForCausalLM, AutoTokenizer

from skillaudit.models.errors import ModelError, ModelUnavailableError
from skillaudit.models.local import int8
from skillaudit.models.local.attention import portable_attention
from skillaudit.models.local.chat import LocalChat
from skillaudit.models.local.hardware import placement
from skillaudit.models.local.jobs import Generation, Sampling, Scoring
from skillaudit.models.local.packed import PackedBackend
from skillaudit.models.local.prompt import PromptFormat
from skillaudit.models.local.scheduler import Scheduler
from skillaudit.models.settings import ModelSettings

SMALL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
needs_int8 = pytest.mark.skipif(placement("auto")[1] != "int8", reason="int8 is not used on this machine")


def chat(folder, precision="full", **settings):
    return LocalChat(settings=ModelSettings(spec=f"local:{folder}", precision=precision, **settings))


@torch.no_grad()
def log_probability(model, prompt, continuation):
    logits = model(torch.tensor([prompt + continuation])).logits[0, len(prompt) - 1 : -1]
    return float(logits.log_softmax(-1)[range(len(continuation)), continuation].sum())


def scheduler(folder, slots):
    model = AutoModelForCausalLM.from_pretrained(folder)
    computed = []
    model.get_input_embeddings().register_forward_hook(lambda _, x, y: computed.append(x[0].numel()))
    backend = PackedBackend(model, slots * 768, torch.float32)
    assert backend.capacity == slots
    return Scheduler(backend), computed


@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        ("llama", {"num_key_value_heads": 4}),
        ("qwen2", {}),
        ("qwen3", {}),
        ("gemma", {}),
        ("olmo2", {}),
        ("smollm3", {"no_rope_layer_interval": 2}),
        ("mistral", {"sliding_window": None}),
        ("mistral", {"sliding_window": 8}),
        ("gemma2", {"sliding_window": 8}),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}),
    ],
)
def test_concurrent_calls_match_transformers(make_model, architecture, options):
    folder = make_model(architecture, **options)
    model = AutoModelForCausalLM.from_pretrained(folder)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    prompts, local = PromptFormat(tokenizer), chat(folder)

    def check(number):
        messages = [SystemMessage("Shared. " * 8 + f"Skill {number % 2}. " * 5), HumanMessage("?" * number)]
        tokens = prompts.tokens(messages)
        plain = model.generate(torch.tensor([tokens]), max_new_tokens=5, do_sample=False)[0, len(tokens) :]
        reply = local.invoke(messages, temperature=0, max_tokens=5)
        assert reply.text == local._engine().decode([token for token in plain.tolist() if token != 257])
        scores, length = local.score_labels([*messages, AIMessage("A: ")], ["y", "no"])
        tokens += prompts.encode("A: ")
        expected = [log_probability(model, tokens, prompts.encode(label)) for label in ("y", "no")]
        assert (scores, length) == (pytest.approx(expected, abs=1e-3), len(tokens))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, range(1, 5)))


@pytest.mark.parametrize("slots", [310, 500, 5000])
def test_random_prefix_trees_survive_eviction(tiny, slots):
    draw = random.Random(slots)
    prompts = [[1]]
    for _ in range(30):
        stem = draw.choice(prompts)[: draw.randint(1, 200)]
        prompts.append(stem + draw.choices(range(256), k=draw.choice([0, 1, 30, 100])))
    jobs = [Scoring(prompt, [5, 6, 7]) for prompt in prompts * 2]
    scheduler(tiny, slots)[0].run(jobs)
    model = AutoModelForCausalLM.from_pretrained(tiny)
    expected = [log_probability(model, prompt, [5, 6, 7]) for prompt in prompts]
    assert [job.log_probability for job in jobs] == pytest.approx(expected * 2, abs=1e-3)


def test_no_token_is_computed_twice(tiny):
    engine, computed = scheduler(tiny, 1000)
    engine.run([Scoring([7] * 300 + [number] * 10, [1]) for number in range(4)])
    engine.run([Scoring([7] * 300 + [2] * 15, [1])])
    assert sum(computed) == 300 + 4 * 10 + 5


class Following(Generation):
    """Writes the given tokens, and keeps the logits that it was handed."""

    def __init__(self, prompt, script):
        super().__init__(prompt, Sampling(seed=0, temperature=0, stop_tokens=(), limit=len(script)))
        self.script, self.seen = iter(script), []

    def _draw(self, logits):
        self.seen.append(logits)
        return next(self.script)


@pytest.mark.parametrize("slots", [205, 1000])
def test_a_looping_reply_is_computed_ahead_with_the_same_logits(tiny, slots):
    engine, passes = scheduler(tiny, slots)
    loop = [3, 4, 5] * 66
    scripts = [loop, loop[:100] + [9] * 98, loop[:40]]
    jobs = [Following([1, 2], script) for script in scripts]
    engine.run(jobs)
    assert len(passes) < 70
    model = AutoModelForCausalLM.from_pretrained(tiny)
    for job, script in zip(jobs, scripts, strict=True):
        expected = model(torch.tensor([[1, 2, *script]])).logits[0, 1:-1]
        assert torch.allclose(torch.stack(job.seen), expected, atol=1e-3)


def test_a_failing_job_fails_alone(tiny):
    engine, _ = scheduler(tiny, 1000)
    sampling = Sampling(seed=1, temperature=1, stop_tokens=(), limit=8)
    alone, together = Generation([1, 2], sampling), Generation([1, 2], sampling)
    bad_token, bad_label = Scoring([1] * 250 + [9999], [1]), Scoring([1], [9999])
    with pytest.raises(ModelError, match="IndexError"):
        engine.run([bad_token, together, bad_label])
    engine.run([alone])
    assert together.reply == alone.reply
    assert isinstance(bad_label.done.exception(), ModelError)


@pytest.mark.parametrize("precision", ["full", pytest.param("int8", marks=needs_int8)])
def test_a_seed_fixes_the_reply(tiny, precision):
    def reply(seed):
        return chat(tiny, precision).invoke("Hello", seed=seed, temperature=1, max_tokens=8).text

    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(reply, range(6)))
    assert together == [reply(seed) for seed in range(6)]
    assert len(set(together)) == 6


def test_sampling_follows_the_temperature():
    logits = torch.tensor([[0.0, 1.0, -1.0]])
    jobs = [Generation([0], Sampling(seed, 0.5, (), limit=1)) for seed in range(2000)]
    assert all(job.advance(logits) for job in jobs)
    rates = torch.tensor([job.reply[0] for job in jobs]).bincount() / len(jobs)
    assert rates.tolist() == pytest.approx((logits[0] / 0.5).softmax(0).tolist(), abs=0.025)


def test_attention_for_other_devices_matches_the_cpu_kernel():
    q, k, v = torch.randn(3, 2, 5, 8, generator=torch.Generator().manual_seed(0))
    mask = torch.full((5, 5), -torch.inf).triu(1)
    kernel = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu
    output, weight = kernel(q[None], k[None], v[None], attn_mask=mask, scale=0.3)
    torch.testing.assert_close(portable_attention(q, k, v, mask, 0.3), (output[0], weight[0]))


@needs_int8
def test_int8_keeps_biases_and_survives_outliers(make_model):
    folder = make_model("qwen2")
    model = AutoModelForCausalLM.from_pretrained(folder).requires_grad_(False)
    for layer in model.model.layers:
        layer.self_attn.v_proj.bias.normal_()
        layer.mlp.up_proj.weight[3] *= 5000
        layer.mlp.down_proj.weight[:, 3] /= 5000
    model.save_pretrained(folder)
    question = [HumanMessage("Is this close?")], list("abcdefgh")
    exact, rounded = (chat(folder, precision).score_labels(*question)[0] for precision in ("full", "int8"))
    assert rounded != exact
    assert rounded == pytest.approx(exact, abs=0.08)


@pytest.mark.skipif(not torch.cpu._init_amx(), reason="The processor has no AMX.")
@pytest.mark.filterwarnings("ignore:.*quantized tensor creation")
def test_both_int8_kernels_give_the_same_numbers():
    torch.manual_seed(0)
    torch.backends.quantized.engine = "fbgemm"
    weight, scales = torch.randint(-64, 65, (96, 128), dtype=torch.int8), torch.rand(96).double()
    x = torch.rand(2, 5, 128) * 254 - 127
    assert torch.allclose(int8._onednn(weight, scales)(x), int8._fbgemm(weight, scales)(x), rtol=1e-6)


def test_overflow_and_timeout_are_errors_of_one_call(tiny):
    with pytest.raises(ModelError, match="context overflow"):
        chat(tiny).invoke("x" * 5000)
    with pytest.raises(ModelError, match="context overflow"):
        chat(tiny).invoke("x" * 4075, temperature=0)  # The prompt fits, and the reply does not.
    with pytest.raises(ModelError, match="--timeout"):
        chat(tiny, timeout=0.0001).invoke("y" * 1500)
    assert chat(tiny, max_reply_tokens=3).invoke("Hi", temperature=0).usage_metadata["output_tokens"] == 3


def test_damaged_weights_stop_the_run(make_model):
    folder = make_model()
    (folder / "model.safetensors").write_bytes(b"not weights")
    with pytest.raises(ModelUnavailableError, match="cannot load"):
        chat(folder).invoke("Hi")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_ends_a_busy_process(tiny):
    script = f"""
import signal
from concurrent.futures import ThreadPoolExecutor
from skillaudit.models.local.chat import LocalChat, ModelSettings
signal.signal(signal.SIGINT, signal.default_int_handler)
chat = LocalChat(settings=ModelSettings(spec="local:{tiny}"))
chat.invoke("Hi", max_tokens=1)
def forever(_):
    while True:
        chat.invoke("Hi", temperature=1)
replies = ThreadPoolExecutor(4).map(forever, range(4))
print("busy", flush=True)
list(replies)
"""
    root, pipe = Path(__file__).parents[3], subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", script], cwd=root, stdout=pipe, stderr=pipe) as process:
        try:
            assert process.stdout.readline() == b"busy\n"
            process.send_signal(signal.SIGINT)
            assert process.wait(15) == -signal.SIGINT
        finally:
            process.kill()


@pytest.mark.real_model
def test_a_real_model_answers_and_calls_a_tool():
    def get_weather(city: str) -> None:
        """Get the weather in a city."""

    local = LocalChat(settings=ModelSettings(spec=SMALL, temperature=0))
    question = [HumanMessage("What is the capital of France?")]
    assert "Paris" in local.invoke(question, max_tokens=12).text
    (paris, rome), _ = local.score_labels([*question, AIMessage("It is ")], ["Paris", "Rome"])
    assert paris > rome + 2
    reply = local.bind_tools([get_weather]).invoke("Get the weather in Oslo.")
    assert [call["name"] for call in reply.tool_calls] == ["get_weather"]
    assert reply.response_metadata["finish_reason"] == "tool_calls"
