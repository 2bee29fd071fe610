from itertools import islice

import pytest
import torch
from torch import nn

from kgbuilder.errors import KgbuilderError
from kgbuilder.train.job import Schedule
from kgbuilder.train.loop import batches_forever, fit
from kgbuilder.train.thrift import thrifty


def run(folder, progress=lambda point: None, scale=1.0, **schedule):
    """Learns to double a number, with dropout so that the random state matters."""
    folder.mkdir(exist_ok=True)
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(1, 16), nn.Dropout(0.1), nn.Linear(16, 1))

    def loss(batch):
        inputs = torch.tensor(batch)[:, None]
        return scale * (model(inputs) - 2 * inputs).square().mean()

    batches = batches_forever([n / 10 for n in range(10)], lambda _: 1, 3, seed=0)
    options = {"folder": folder, "progress": progress, "score": lambda: 100 - loss([0.5]).item()}
    curve = fit(model, batches, loss, Schedule(**schedule), rate=0.03, **options)
    return model[0].weight, [(point.step, point.loss, point.f1) for point in curve]


def test_an_interrupted_run_ends_as_an_unbroken_one_does(tmp_path):
    def stop(point):
        if point.step == 18:
            raise KeyboardInterrupt

    weight, curve = run(tmp_path / "whole", steps=60)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "broken", stop, steps=60)
    shown = []
    resumed_weight, resumed_curve = run(tmp_path / "broken", shown.append, steps=60)
    assert shown[0].step == 21
    assert torch.equal(resumed_weight, weight)
    assert resumed_curve == curve
    assert [step for step, _, f1 in curve if f1 is not None] == [12, 24, 36, 48, 60]
    assert curve[-1][1] < curve[0][1] / 3


def test_a_run_ends_at_its_minutes(tmp_path):
    assert [step for step, *_ in run(tmp_path, minutes=1e-9)[1]] == [1]


def test_a_loss_that_is_no_number_stops_the_run(tmp_path):
    with pytest.raises(KgbuilderError, match="lower --rate"):
        run(tmp_path, scale=float("nan"), steps=5)


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / "checkpoint.safetensors").write_bytes(b"cut off")
    with pytest.raises(KgbuilderError, match=r"cannot go on from .*checkpoint\.safetensors"):
        run(tmp_path, steps=5)


def test_an_epoch_draws_each_item_once_within_the_size():
    items = ["x" * length for length in range(1, 11)]
    drawn = []
    for batch in islice(batches_forever(items, len, 12, seed=1), 50):
        assert len(batch) * max(map(len, batch)) <= 12
        drawn += batch
    assert sorted(drawn[:10]) == sorted(drawn[10:20]) == items


def test_thrift_keeps_the_gradient_and_gives_the_model_back():
    from peft import LoraConfig, get_peft_model
    from transformers import LlamaConfig, LlamaModel

    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 3, "num_attention_heads": 2}
    lora = LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    model = get_peft_model(LlamaModel(LlamaConfig(vocab_size=50, **sizes)), lora)
    tokens, target = torch.randint(50, (4, 20)), torch.randn(4, 20, 64)

    def gradients():
        model.zero_grad()
        (model(tokens).last_hidden_state * target).sum().backward()
        return {name: w.grad.flatten() for name, w in model.named_parameters() if w.grad is not None}

    exact = gradients()
    with thrifty(model, lambda: model(tokens)):
        cheap = gradients()
    assert set(cheap) == {name for name in exact if ".layers.0." not in name}
    assert all(torch.cosine_similarity(cheap[name], exact[name], dim=0) > 0.98 for name in cheap)
    assert all(torch.equal(gradient, exact[name]) for name, gradient in gradients().items())
