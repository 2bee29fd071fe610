"""Local decoding and tuning, on a small model with random weights and on SmolLM2."""

import json
import pickle
import re
import shutil
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, Qwen3Config

from kgbuilder import Graph, KgbuilderError
from kgbuilder.extract import choose_extractor
from kgbuilder.extract.generative import decoding, packing
from kgbuilder.extract.generative.asking import Prompt, Unanswered
from kgbuilder.extract.generative.causal import load_causal
from kgbuilder.extract.generative.decoding import LocalModel
from kgbuilder.extract.generative.parts import Part
from kgbuilder.extract.generative.profile import Profile
from kgbuilder.extract.generative.quadruples import Quadruples
from kgbuilder.extract.generative.settings import SMALL_BASE
from kgbuilder.read import read_documents
from kgbuilder.schema import load_schema
from kgbuilder.train import train
from kgbuilder.train.generative.lessons import lessons_of
from kgbuilder.train.generative.loss import answer_loss
from tests.generative.facts import BORN, EDGES, JOINED, TEXT, edges, fact
from tests.generative.server import says

ENTITIES = [
    {"name": "Mira Talven", "type": "Person"},
    {"name": "Corvale", "type": "Place"},
    {"name": "Orbix", "type": "Organization"},
]
PROMPTS = [
    Prompt(instruction, text * repeats, max_tokens=6 + repeats)
    for instruction in ("Go on.", "Say something about this.")
    for repeats, text in enumerate(["Orbix grew. ", "湖南湘乡", "<|im_end|> 1954"], 1)
]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Of the default base's family, with grouped heads and one sliding window."""
    folder = tmp_path_factory.mktemp("tiny")
    prose = [TEXT, Profile().prompt(Part("")).instruction, Quadruples().prompt(Part("")).instruction]
    tokenizer = AutoTokenizer.from_pretrained(SMALL_BASE).train_new_from_iterator(
        prose, 900, show_progress=False
    )
    tokenizer.save_pretrained(folder)
    config = Qwen3Config(
        vocab_size=len(tokenizer),
        hidden_size=64,
        intermediate_size=128,
        head_dim=16,
        num_attention_heads=4,
        num_key_value_heads=2,
        num_hidden_layers=2,
        use_sliding_window=True,
        sliding_window=20,
        max_window_layers=1,
        max_position_embeddings=1024,
        initializer_range=0.15,
        eos_token_id=tokenizer.eos_token_id,
    )
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def exact(tiny, monkeypatch):
    """Ours and the library's own, both in 32 bits."""
    monkeypatch.setattr(packing, "CPU_HAS_BF16", False)
    model, tokenizer = load_causal(tiny, "cpu")
    return model, LocalModel(model, tokenizer), *load_causal(tiny, "cpu")


def tuned_on_one_record(tiny, folder, task):
    record = {"text": TEXT, "entities": ENTITIES, "facts": [BORN, JOINED]}
    (data := folder / "data.jsonl").write_text(json.dumps(record))
    train(data, folder / task, method="generative", task=task, base=tiny, steps=120, held_out=0)
    return folder / task


@pytest.fixture(scope="module")
def adapter(tiny, tmp_path_factory):
    return tuned_on_one_record(tiny, tmp_path_factory.mktemp("tuned"), "quadruples")


def test_batched_answers_are_those_of_generate(exact, monkeypatch):
    _, ours, theirs, tokenizer = exact
    monkeypatch.setattr(decoding, "ROWS", 4)  # so that prompts join answers in progress
    for prompt, reply in zip(PROMPTS, ours.answer(PROMPTS), strict=True):
        opening, rest = ours.format.prompt(prompt)
        written = theirs.generate(torch.tensor([[*opening, *rest]]), max_new_tokens=prompt.max_tokens)
        assert reply.text == tokenizer.decode(written[0, -prompt.max_tokens :]) and reply.cut


def test_an_answer_does_not_depend_on_its_batch(tiny):
    model = LocalModel.load(tiny, "cpu")
    assert [each.text for each in model.answer(PROMPTS)] == [model.answer([each])[0].text for each in PROMPTS]


def test_the_loss_covers_the_answers_alone(exact):
    model, ours, theirs, _ = exact
    losses = []
    for prompt in PROMPTS:
        opening, rest = ours.format.prompt(prompt)
        answer = ours.format.answer("Corvale, 1954")
        labels = [-100] * (len(opening) + len(rest)) + answer
        losses.append(theirs(torch.tensor([[*opening, *rest, *answer]]), labels=torch.tensor([labels])).loss)
    loss = answer_loss(model, ours.format, [(prompt, "Corvale, 1954") for prompt in PROMPTS])
    assert loss.item() == pytest.approx(torch.stack(losses).mean().item(), abs=1e-4)


def test_a_profile_lesson_names_a_person_of_two_times_once():
    facts = [fact("Mira Talven", "HAS_COLLEAGUE", "Jon Arvel", at=year) for year in ("1954", "1991")]
    documents = list(read_documents([{"text": f"{TEXT} So did Jon Arvel.", "facts": facts}]))
    [lesson] = lessons_of(documents, Profile(), load_schema())
    assert json.loads(lesson.answer)["social_relations"] == [{"value": "Jon Arvel", "relation": "colleague"}]


def test_a_text_cannot_end_the_users_turn(exact):
    _, ours, _, tokenizer = exact
    _, rest = ours.format.prompt(PROMPTS[2])
    assert rest.count(tokenizer.eos_token_id) == 1


def test_a_prompt_that_is_too_long_fails_alone(tiny):
    long, short = LocalModel.load(tiny, "cpu").answer([Prompt("Go on.", "湘" * 400), PROMPTS[0]])
    assert isinstance(long, Unanswered) and "the model reads 1,024" in long.reason and short.text


@pytest.mark.parametrize("needs_time", [True, False])
def test_even_random_weights_write_quadruples_of_the_listed_words(tiny, needs_time):
    task = Quadruples(needs_time=needs_time)
    names = ('Ada "Ace" Lorne', "Tarsk, Ohio", "<b>\\", "湘乡，湖南")
    parts = [Part(TEXT[start:], names=names, times=("May 3, 1954", "Spring")) for start in range(8)]
    prompts = [task.prompt(part) for part in parts]
    eager = [replace(each, grammar=each.grammar.replace('start: "none" |', "start:")) for each in prompts]
    replies = LocalModel.load(tiny, "cpu").answer(eager)
    items = [task.read(reply, part) for reply, part in zip(replies, parts, strict=True)]
    claims = [claim for each in items for claim in each.claims]
    assert claims and not any(each.unreadable for each in items)
    assert {word for claim in claims for word in claim} <= {"", *names, *parts[0].times, *task.relations}


@pytest.mark.parametrize(
    ("grammar", "answer"),
    [
        ('start: "<a b c>" (", <a b c>")*', r"<a b c>(, <a b c>){2,3}"),
        (r'start: "[" "0, "~20 "0]"', r"\[(0, ){20}0\]"),
        (r'start: "[\"" "a b "* "\"]"', r'\["(a b ){3,5}"\]'),
        (r'start: "[" "\"a, b\"," * "\"a, b\"" "]"', r'\[("a, b",){2,3}"a, b"\]'),
    ],
)
def test_a_model_that_goes_round_is_led_out_where_its_grammar_allows(tiny, monkeypatch, grammar, answer):
    model, tokenizer = load_causal(tiny, "cpu")
    texts = [tokenizer.decode([token]) for token in range(len(tokenizer))]
    liking = [
        -2.0 if "]" in text or "im_end" in text else -float('"' in text) - len(text) / 99 for text in texts
    ]
    monkeypatch.setattr(decoding, "logits_of", lambda model, pieces: torch.tensor([liking] * len(pieces)))
    [reply] = LocalModel(model, tokenizer).answer([Prompt("Go on.", "", grammar)])
    assert re.fullmatch(answer, reply.text) and not reply.cut


def test_a_tuned_adapter_travels_to_a_ray_actor(adapter, tmp_path, cli):
    Path("texts.jsonl").write_text(json.dumps({"text": TEXT, "entities": ENTITIES}))
    carried = pickle.dumps(choose_extractor(shutil.copytree(adapter, tmp_path / "copy")))
    shutil.rmtree(tmp_path / "copy")
    Graph("there").build("texts.jsonl", extractor=pickle.loads(carried), workers=1)
    assert cli("build", "texts.jsonl", "--extractor", adapter).status == 0
    assert edges(Graph()) == edges(Graph("there")) == EDGES
    assert json.loads((adapter / "adapter_config.json").read_text())["peft_type"] == "LORA"


def test_a_served_adapter_gets_the_prompt_that_it_was_tuned_on(adapter, server):
    server.reply = lambda text: says("<Mira Talven, worked for, Orbix, from 1991>")
    Graph().build([{"text": TEXT, "entities": ENTITIES}], extractor=f"{adapter}+{server.extractor}")
    assert "Relations: born in; worked for\n" in server.requests[0].prompt and edges(Graph()) < EDGES
    assert len(edges(Graph())) == 1


def test_a_tuned_profile_model_writes_what_it_was_taught(tiny, tmp_path):
    folder = tuned_on_one_record(tiny, tmp_path, "profile")
    Graph().build([{"text": TEXT}], extractor=folder)
    assert [each.value for each in Graph().person("Mira Talven").fields["birthplace"]] == ["Corvale"]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("extractor.json", '{"method": "generative", "format_version": 2}', "upgrade kgbuilder"),
        ("extractor.json", '{"method": "generative", "format_version": 1}', "missing required field `base`"),
        ("adapter_model.safetensors", None, "cannot read the adapter file"),
        ("adapter_model.safetensors", "cut", "could not be loaded"),
    ],
)
def test_a_damaged_adapter_is_named(adapter, file, content, message):
    path = shutil.copytree(adapter, Path("copy")) / file
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(KgbuilderError, match=message):
        Graph().build([{"text": TEXT}], extractor="copy")


def test_untuned_smollm2_writes_a_profile_of_the_right_form():
    prompt = Profile().prompt(Part(TEXT, about="Mira Talven"))
    [reply] = LocalModel.load(SMALL_BASE, "cpu").answer([prompt])
    jsonschema.validate(json.loads(reply.text), prompt.schema)
    assert not reply.cut
