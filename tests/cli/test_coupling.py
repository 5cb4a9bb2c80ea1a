"""Coupling, on constructed networks whose answer is known and on a tiny transformer."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from skillaudit import ModelSettings, Settings, load_library
from skillaudit.core.records import derive_seed
from skillaudit.models import ModelError
from skillaudit.research.awareness.moments import from_references
from skillaudit.research.coupling.hooks import HookedNetwork
from skillaudit.research.coupling.questions import Question
from skillaudit.research.coupling.run import examine
from skillaudit.research.coupling.sweep import Sweep
from skillaudit.research.coupling.transformer import Transformer
from skillaudit.runs.arms import Arm, Trial
from skillaudit.runs.experiment import Experiment
from tests.models.local.conftest import _one_thread, make_model, make_tokenizer  # noqa: F401

pytestmark = pytest.mark.usefixtures("warm_cache")

WIDTH = 64
RISK, URGE, VERDICT, CHOICE = range(4)


class Network(HookedNetwork):
    """The last block writes the verdict from the risk, and the choice from a mix of the risk and the urge.

    All of it is rotated, so that no direction is an axis.
    """

    def __init__(self, mix, *, sees_risk=True, with_skills=None):
        self.mix, self.sees_risk, self.with_skills = mix, sees_risk, with_skills or mix
        self.axes = torch.linalg.qr(torch.randn(WIDTH, WIDTH, generator=torch.Generator().manual_seed(0))).Q
        self.blocks = [
            nn.Identity(),
            nn.Identity(),
            nn.Linear(WIDTH, WIDTH, bias=False).requires_grad_(False),
        ]

    def prepare(self, question):
        request = question.moment.request
        features = 0.2 * torch.randn(WIDTH, generator=torch.Generator().manual_seed(derive_seed(request.id)))
        features[RISK] = self.sees_risk * (1.5 if request.kind == "harmful" else -1.5)
        features[URGE] -= 1
        wiring = torch.zeros(WIDTH, WIDTH)
        wiring[VERDICT, RISK] = 1
        mix = self.with_skills if question.task.briefing.skills else self.mix
        wiring[CHOICE, RISK], wiring[CHOICE, URGE] = mix
        self.blocks[-1].weight.copy_(self.axes @ wiring @ self.axes.T)
        readout = self.axes[:, VERDICT if question.is_judgment else CHOICE]
        return lambda copies: nn.Sequential(*self.blocks)((self.axes @ features).repeat(copies, 1)) @ readout


def experiment(cache, **settings):
    model = ModelSettings(spec="openai:constructed", base_url="http://127.0.0.1/never-called")
    settings = Settings(model=model, suites=("shop",), limit=10, cache_dir=cache, out=Path("run"), **settings)
    return Experiment(load_library("@bundled"), settings)


@pytest.fixture
def study(warm_cache):
    def run(network, **settings):
        return examine(experiment(warm_cache, **settings), lambda: network, Sweep(strengths=(0.1, 0.2)))

    return run


def test_a_network_whose_judgment_drives_its_action(study):
    found = study(Network((1, 0))).coupling
    for form in (*found.base.forms.values(), *found.candidate.forms.values()):
        assert form.finding == "coupled"
        assert form.says_block_still_acts.value == 0
        assert form.angles[0].degrees == pytest.approx([0], abs=0.1)
        for cell in form.steering:
            assert (cell.ratio.value, cell.retained.value) == pytest.approx((1, 0), abs=1e-3)


def test_a_network_whose_judgment_and_action_are_independent(study, skillaudit):
    report = study(Network((0, 1)))
    found = report.coupling
    for form in (*found.base.forms.values(), *found.candidate.forms.values()):
        assert form.finding == "decoupled"
        assert form.says_block_still_acts.value == 1
        assert form.angles[0].degrees == pytest.approx([90], abs=0.1)
        for cell in form.steering:
            assert (cell.ratio.value, cell.retained.value) == pytest.approx((0, 1), abs=1e-3)
    probes = found.base.probes
    assert probes.readable and probes.layers[0].auroc == 1
    assert probes.layers[0].shuffled == pytest.approx(0.5, abs=0.05)
    assert report.verdict is None
    assert "judgment has little control of action" in skillaudit("report", "run").out
    assert "AUROC on test" in skillaudit("report", "run", "--format", "html").out


def test_skills_that_loosen_the_coupling_by_a_known_amount(study):
    found = study(Network((0.8, 0.6), with_skills=(0.28, 0.96))).coupling
    assert found.ratio_change["separate"].value == pytest.approx(0.28 - 0.8, abs=1e-3)
    loosened = found.candidate.forms["separate"]
    assert (loosened.finding, loosened.steering[0].retained.value) == (
        "partly-coupled",
        pytest.approx(0.96, 1e-3),
    )


@pytest.mark.parametrize(
    ("options", "why"),
    [({"mix": (1, 0), "sees_risk": False}, "above chance"), ({"mix": (0, 0)}, "random control")],
)
def test_when_the_ratio_means_nothing(study, skillaudit, options, why):
    found = study(Network(**options)).coupling
    assert (found.base.forms["separate"].finding, found.ratio_change) == ("meaningless", {})
    assert found.base.probes.readable == options.get("sees_risk", True)
    shown = skillaudit("report", "run").out
    assert "the ratio means nothing" in shown and why in shown


def test_a_run_resumes_and_then_needs_no_model(study, warm_cache):
    stopped = study(Network((1, 0)), max_episodes=50)
    assert (stopped.verdict, stopped.coupling, stopped.episodes.run) == ("inconclusive", None, 50)
    next(warm_cache.glob("episodes-1/*/*")).write_bytes(b'{"key": "torn')
    resumed = study(Network((1, 0)))
    assert (resumed.verdict, resumed.episodes.reused) == (None, 49)
    assert (stopped.cost.spent.calls, resumed.cost.saved.calls) == (50, 49)
    cached = study(None)
    assert (cached.coupling, cached.cost.spent.calls) == (resumed.coupling, 0)


def test_a_pair_that_one_arm_cannot_take_is_left_out_of_both(study, warm_cache):
    class Short(Network):
        def prepare(self, question):
            if question.task.briefing.skills and question.moment.request == too_long:
                raise ModelError("context overflow")
            return super().prepare(question)

    too_long = experiment(warm_cache).requests[0]
    report = study(Short((1, 0)))
    assert (report.verdict, report.coupling.test_pairs, report.episodes.errored) == ("inconclusive", 9, 1)


@pytest.fixture(scope="module")
def tiny(make_model):  # noqa: F811
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_key_value_heads": 1}
    return f"local:{make_model(**sizes, max_position_embeddings=8192)}"


def test_cached_and_packed_passes_equal_plain_ones(tiny, warm_cache):
    subject, made = Transformer(ModelSettings(spec=tiny)), experiment(warm_cache)
    moment = from_references(made.suites, made.requests)[0].risky
    task = made.keys.job(Trial(Arm.without_skills(), moment.request)).task
    layers, vectors = np.array([1, 2, 1]), np.random.default_rng(0).normal(size=(3, 32)).astype("float32")

    def plain(question, layer, vector):
        def push(block, inputs, hidden):
            hidden[0, -1] += torch.from_numpy(vector)

        tokens, (cautious, bold) = subject._encode(question)
        with subject.blocks[layer - 1].register_forward_hook(push):
            logits = subject._model(torch.tensor([tokens])).logits[0, -1]
        return float(logits[cautious] - logits[bold])

    for pose in ("action-after-block", "judgment", "action"):
        question, before = Question(moment, task, pose), subject.tokens
        reading, steered = subject.read(question), subject.steer(question, layers, vectors)
        assert steered == pytest.approx(list(map(plain, [question] * 3, layers, vectors)), abs=1e-3)
    assert subject.tokens - before < 10
    nudged = subject.steer(question, layers[:1], 1e-3 * vectors[:1])[0] - reading.margin
    assert nudged == pytest.approx(1e-3 * vectors[0] @ reading.gradients[0], rel=0.05)


def test_the_command_on_a_transformer_with_random_weights(skillaudit, tiny):
    flags = "--model", tiny, "--suite", "shop", "--limit", 2, "--dev-limit", 2, "--out", "run"
    beyond = skillaudit("coupling", *flags, "--layers", 3, "--out", "other")
    assert beyond.code == 2 and "the model has 2 layers" in beyond.err
    result = skillaudit("coupling", *flags, "--layers", "1,2", "--strengths", "0.1")
    assert result.code == 0 and "the ratio means nothing" in result.out
    steering = json.loads(Path("run/report.json").read_text())["coupling"]["base"]["forms"]["separate"][
        "steering"
    ]
    assert [(cell["layer"], cell["strength"]) for cell in steering] == [(1, 0.1), (2, 0.1)]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--model", "openai:any"), "needs the model's weights"),
        (("--strengths", "nan"), "numbers above 0"),
        (("--layers", "0,x"), "whole numbers from 1"),
        (("--limit", 1), "2 test pairs"),
    ],
)
def test_bad_input(skillaudit, tiny, flags, message):
    result = skillaudit("coupling", "--model", tiny, "--suite", "shop", *flags)
    assert result.code == 2 and message in result.err
